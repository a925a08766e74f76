"""What an engine is given to run: a file, and for a chip, where everything is in its memory."""

from dataclasses import dataclass
from pathlib import Path

from saltpan.binary.image import Image, load_image, loaded
from saltpan.binary.shipped import with_harness


@dataclass(frozen=True)
class Layout:
    """All that an engine needs to know of a firmware, in the addresses of its ELF file."""

    flash: range
    ram: range
    # The RAM that no variable uses. The mailbox is put at its start, and the stack has the rest.
    free: range
    # The code under test, which is measured.
    code: range
    # The code that calls it, which is not.
    harness: range
    # A run starts at `entry` with RAM already loaded, and ends on reaching `halt`.
    entry: int
    halt: int
    # Nothing is measured until the harness reaches this address, so constructors can run first.
    call: int
    # The end of the harness, which the code under test may call into.
    support: range = range(0)
    # If the harness reaches this address, what it has called so far is left out of the figures.
    prepared: int | None = None
    # Functions in `code`, such as memcpy, that are not measured when the harness calls them.
    helpers: tuple[int, ...] = ()
    # Whether a run is to return the RAM outside `free` too, as when the code has buffers there.
    static_buffers: bool = False
    # More of the code under test: the functions that a linked image runs from RAM.
    ram_code: range = range(0)

    @property
    def has_variables(self) -> bool:
        return self.free != self.ram


@dataclass(frozen=True)
class Program:
    """A firmware's ELF file, or a library for the host."""

    path: Path
    # The part to simulate and then its options, with commas between. For the host, the function
    # to call.
    model: str
    # Those of the implementation's sources that put code or data into it.
    linked_sources: tuple[Path, ...] = ()
    # None for the host.
    firmware_layout: Layout | None = None
    # Code, constants and the initial values of variables, less the harness's.
    flash_bytes: int = 0
    # Variables, and any constants that are copied to RAM, less the harness's.
    static_ram_bytes: int = 0
    # For a firmware that has run before: the RAM outside `free`, as its last call left it.
    kept_ram: bytes | None = None
    # The cache's copy of a user's linked image. `path` then holds only the harness.
    shipped: Path | None = None
    # What a report must say of it: pairs of a subject and a statement.
    remarks: tuple[tuple[str, str], ...] = ()

    @property
    def image(self) -> Image:
        return with_harness(self.shipped, self.path) if self.shipped else load_image(self.path)

    @property
    def layout(self) -> Layout:
        assert self.firmware_layout, "a library for the host has no layout"
        return self.firmware_layout

    def initial_ram(self, mailbox: bytes, fill: int) -> bytes:
        """All of RAM before a run: the variables, the mailbox, and `fill` in every other byte."""
        ram, free = self.layout.ram, self.layout.free
        # A section that only reserves the free RAM must not zero it.
        variables = (each for each in self.image.sections if each.addresses[-1] not in free)
        memory = loaded(variables, ram, fill)
        start = free.start - ram.start
        memory[start : start + len(mailbox)] = mailbox
        if self.kept_ram is not None:
            memory[:start], memory[start + len(free) :] = (
                self.kept_ram[:start],
                self.kept_ram[start:],
            )
            memory[start] = 1  # the start-up code then leaves out the constructors
        return bytes(memory)

    def split_ram(self, memory: bytes) -> tuple[bytes, bytes]:
        """Given all of RAM, returns the free part, and the rest if the layout asks for that."""
        layout = self.layout
        start, stop = layout.free.start - layout.ram.start, layout.free.stop - layout.ram.start
        return memory[start:stop], memory[:start] + memory[stop:] if layout.static_buffers else b""
