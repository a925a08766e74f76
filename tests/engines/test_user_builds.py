"""Other people's code builds as it is, and all of it is measured."""

import re
import subprocess
from dataclasses import replace

import pytest

from saltpan import BuildError
from saltpan._errors import TooBig
from saltpan.arch.parts import PARTS
from saltpan.build.layout import region
from support import probe_operation, ready, run_probe, user_code

FAMILIES = ["host", "avr", "cortex-m0plus", "msp430", "riscv32", "mips"]
PROBE = "#include <stdint.h>\nvoid probe(uint8_t *out, const uint8_t *data) { %s }\n"


def image_of(setup):
    return setup.build(probe_operation()).image


CXX = {
    "shape.h": """#include <cassert>
#include <cinttypes>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
struct Shape { virtual ~Shape(); virtual std::uint8_t sides() const = 0; };
struct Polygon : Shape {
    Polygon(int count);
    ~Polygon() override;
    std::uint8_t sides() const override;
    int count;
};
extern Polygon square;
extern std::uint8_t destroyed;
Shape &first(int count);
""",
    "shape.cpp": """#include <shape.h>
std::uint8_t destroyed;
Polygon square(4);
Shape::~Shape() {}
Polygon::Polygon(int count) : count(count) {}
Polygon::~Polygon() { destroyed++; }
std::uint8_t Polygon::sides() const { return count; }
Shape &first(int count) { static Polygon made(count); return made; }
""",
    "plain.c": "int nowhere(void); int unused(void) { return nowhere(); }\n",
}
CXX_BODY = """
{ Polygon local(data[0]); out[0] = static_cast<Shape &>(local).sides(); }
out[1] = square.sides(); out[2] = first(5).sides(); out[3] = first(6).sides(); out[4] = destroyed;
"""


@pytest.mark.parametrize(
    ("target", "cc"),
    [*((name, None) for name in FAMILIES), *((name, "clang") for name in FAMILIES[:3])],
)
@pytest.mark.slow_unless(cc=None)
def test_cxx(target, cc, tmp_path):
    fields = {"headers": ("shape.h",), "cxx": True, "prelude": "", "flags": ("-std=c99",)}
    setup = ready(target, code=user_code(tmp_path, CXX, CXX_BODY, **fields), cc=cc)
    assert run_probe(setup, b"\3" * 8).output[:5] == bytes([3, 4, 5, 5, 1])
    assert setup.build(probe_operation(8)).linked_sources == (tmp_path / "shape.cpp",)
    if target != "host":
        image = image_of(setup)
        where = image.describe(image.symbols["_Z5firsti"])
        assert re.fullmatch(r"0x\w+, in first, shape.cpp:8", where)
        assert image.function_at(image.symbols["_ZNK7Polygon5sidesEv"]) == "Polygon::sides"


@pytest.mark.parametrize("target", FAMILIES)
def test_errors_are_the_compilers_own(target, tmp_path):
    mistakes = [
        ("*out = nonsense;", r"mine\.c:2:.*nonsense"),
        ("int missing(void); *out = missing();", "undefined.*missing"),
    ]
    if target != "host":
        mistakes.append(("void *malloc(unsigned); *(void **)out = malloc(9);", "no heap"))
    for body, message in mistakes:
        with pytest.raises(BuildError, match=message):
            run_probe(ready(target, code=user_code(tmp_path, {"mine.c": PROBE % body})))


@pytest.mark.parametrize("target", ["host", "avr", "cortex-m0", "msp430"])
def test_names_do_not_clash(target, tmp_path):
    """Their strlen and headers win, and they get none of our headers, defines or strictness."""
    source = """#include <string.h>
    #include <stdlib.h>
    #include "endian.h"
    #include "bytes.h"
    #if defined(SALTPAN_SMALL) || __has_include("kernels.h")
    #error
    #endif
    void probe(unsigned char *out, const char *data) {
        typeof(*out) unused;
        *out = strlen(data) + MINE + BYTES;
    }"""
    files = {"a.c": source, "endian.h": "enum { MINE = 10 };", "bytes.h": "#define BYTES 100"}
    files |= {"stdint.h": "#error", "b.c": "__SIZE_TYPE__ strlen(const char *s) { return 3; }"}
    code = user_code(tmp_path, files, flags=("-fno-builtin", "-Wall"))
    assert run_probe(ready(target, "small", code=code)).output[0] == 113


@pytest.mark.parametrize("target", FAMILIES[1:])
def test_unusual_sections_are_loaded_and_measured(target, tmp_path):
    source = """
    __attribute__((section("tables"))) const volatile char table[2] = {1, 2};
    __attribute__((section(".ccm"))) volatile char state[2] = {10, 20};
    __attribute__((section(".noinit"))) volatile char spare[100];
    __attribute__((section(".fast"), noinline)) int sum(void) { return table[1] + state[1]; }
    """
    files = {"mine.c": source + PROBE % "spare[0] = sum(); *out = spare[0];"}
    setup = ready(target, code=user_code(tmp_path, files))
    assert run_probe(setup).output[0] == 22
    image = image_of(setup)
    assert image.symbols["sum"] in region(image, "code")
    assert 102 <= setup.build(probe_operation()).static_ram_bytes <= 104


def test_a_section_that_would_not_be_loaded_is_refused(tmp_path):
    files = {"a.c": PROBE % "extern char table[]; *out = table[0];"}
    files["b.s"] = ".section .mine\n.global table\ntable: .byte 1\n"
    with pytest.raises(BuildError, match=r"table is in the section \.mine"):
        run_probe(ready("cortex-m0", code=user_code(tmp_path, files)))


@pytest.mark.parametrize("target", ["avr", "cortex-m0", "msp430", "riscv32"])
def test_code_in_a_header_is_measured_and_the_prelude_is_not(target, tmp_path):
    header = "".join(
        f"static inline {how} void {name}(volatile uint8_t *p) {{ while (*p) --*p; }}\n"
        for name, how in (("plain", ""), ("forced", "__attribute__((always_inline))"))
    )
    prelude = "static uint8_t room[500]; static void glue(volatile uint8_t *p) { while (*p) --*p; }"
    body = "memcpy(room, data, 3); plain(room); forced(room + 1); glue(room + 2); *out = 0;"
    code = user_code(tmp_path, {"mine.h": header}, body, headers=("mine.h",), prelude=prelude)
    setup = ready(target, code=code)
    inputs = (b"\0\0\0", b"\0\0\1", b"\1\0\0", b"\0\1\0")
    traces = [run_probe(setup, data.ljust(16)).trace for data in inputs]
    assert traces[0] == traces[1]
    assert len(set(traces)) == 3
    assert setup.build(probe_operation()).static_ram_bytes == 0
    assert setup.build(probe_operation()).flash_bytes < 100


def test_a_headers_function_cannot_hide_behind_the_preludes(tmp_path):
    header = (
        "inline void wipe(volatile uint8_t *p) { while (*p) --*p; }\nstruct Chip { int id(); };"
    )
    fields = {"headers": ("a.h",), "cxx": True, "prelude": "int Chip::id() { return 7; }"}
    code = user_code(tmp_path, {"a.h": header}, "*out = Chip().id(); wipe(data);", **fields)
    image = image_of(ready("cortex-m0", code=code))
    assert image.symbols["_ZN4Chip2idEv"] in region(image, "support")
    with pytest.raises(BuildError, match=r"a\.h:1 would count as part of the adapter"):
        image_of(ready("cortex-m0", code=replace(code, prelude=code.prelude + "void wipe() {}")))


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("host", "-fvisibility=hidden -flto"),
        ("avr", "-mcall-prologues -flto"),
        ("cortex-m0", "-std=c89 -Wall -Wextra -Werror -fstack-protector-all"),
        ("riscv32", "-Oz -flto"),
    ],
)
@pytest.mark.slow_unless(target="host")
def test_their_flags_and_odd_folders_do_not_upset_the_adapter(target, flags, tmp_path, monkeypatch):
    folder = tmp_path / "a b,$c#\u00e9\udcff"
    monkeypatch.setenv("SALTPAN_CACHE", str(tmp_path / "x y,$z"))
    cases = "".join(f"case {n}: probe(out + {n * n % 7}, data + {n}); break;" for n in range(12))
    files = {"a.c": '#include "a.h"\n' + PROBE % "*out = *data + MORE;", "a.h": "#define MORE 1"}
    code = user_code(folder, files, f"switch (*data) {{ {cases} }}", flags=tuple(flags.split()))
    assert run_probe(ready(target, code=code), b"\1\5").output[1] == 6
    (folder / "a.h").write_text("#define MORE 2")
    assert run_probe(ready(target, code=code), b"\1\5").output[1] == 7


@pytest.mark.parametrize("target", ["avr", "avr-328p", "cortex-m0", "msp430"])
@pytest.mark.slow_unless(target="avr")
def test_constants_and_variables_have_their_own_places(target, tmp_path):
    variables = "const uint8_t fixed[] = {1, 2}; volatile uint8_t set = 3, zero;"
    body = "out[0] = fixed[*data]; out[1] = set; out[2] = zero;"
    code = user_code(tmp_path, {"a.c": f"#include <stdint.h>\n{variables}\n{PROBE % body}"})
    assert run_probe(ready(target, code=code), bytes(3)).output == bytes([1, 3, 0])


def compiled(folder, target, name, text, *flags):
    (folder / "other.c").write_text(text)
    command = [*PARTS[target].toolchain.command, "-ffreestanding", *flags, "-c", "other.c"]
    subprocess.run([*command, "-o", name], cwd=folder, check=True)
    return folder / name


@pytest.mark.parametrize("target", ["host", "cortex-m0", "msp430"])
def test_objects_and_archives(target, tmp_path):
    ready(target)
    uses = compiled(
        tmp_path, target, "a.o", PROBE % "long labs(long); *out = labs(-1);", "-O0", "-fno-builtin"
    )
    archive = tmp_path / "libmine.a"
    setup = ready(target, code=user_code(tmp_path, {}, sources=(archive, uses)))
    for value in (8, 9):
        compiled(tmp_path, target, "b.o", f"long labs(long x) {{ return {value}; }}")
        subprocess.run(["ar", "rcs", archive, "b.o"], cwd=tmp_path, check=True)
        assert run_probe(setup).output[0] == value
    assert setup.build(probe_operation()).linked_sources == (archive, uses)
    with pytest.raises(BuildError, match=r"libmine\.a was compiled for .*, and this target is AVR"):
        run_probe(ready("avr", code=setup.code))
    uses.write_text("not an object")
    with pytest.raises(BuildError, match=r"a\.o is not an ELF object"):
        run_probe(setup)


@pytest.mark.parametrize("target", ["avr-328p", "cortex-m0", "msp430", "riscv32"])
@pytest.mark.parametrize("memory", ["flash", "RAM"])
def test_too_big_by_how_much(target, memory, tmp_path):
    chip = PARTS[target].chip
    place = "const __flash" if target.startswith("avr") else "const"
    size = len(chip.ram if memory == "RAM" else chip.flash) // 2

    def build(more):
        kind, value = ("", "") if memory == "RAM" else (place, "= {1}")
        data = f"{kind} char a[{size - 8}] {value}, b[{size - 8}] {value}, c[{more}] {value};"
        files = {"mine.c": data + "\n" + PROBE % "*out = a[*data] + b[*data] + c[*data];"}
        with pytest.raises(TooBig, match=rf"{chip.name}, by [\d,]+ bytes of {memory}$") as caught:
            image_of(ready(target, code=user_code(tmp_path, files)))
        return int(re.search(r"by (\S+)", str(caught.value))[1].replace(",", ""))

    excess = build(1016)
    assert build(1016 + 128) == excess + 128
    assert 1000 <= excess < (1016 if memory == "RAM" else 1600)


def test_assembly_without_types_still_has_names_and_lines(tmp_path):
    text = ".thumb\n.global first\nfirst: nop\nloop: nop\nbx lr\n"
    files = {
        "a.s": text,
        "b.c": PROBE % "extern char first[]; *(volatile uint64_t *)out *= (int)first;",
    }
    image = image_of(ready("cortex-m0", code=user_code(tmp_path, files)))
    assert image.describe(image.symbols["loop"] + 2).endswith(", in first, a.s:5")
    assert image.function_at(image.symbols["__muldi3"] + 8) == "__aeabi_lmul"
    assert image.describe(region(image, "ram").start) == "0x20000000"


@pytest.mark.parametrize("target", ["avr", "cortex-m0plus"])
def test_lines_of_dropped_code_are_not_taken_for_those_at_address_0(target, tmp_path):
    dropped = "void dropped(volatile char *p) {\n" + "*p = 1;\n" * 900 + "}\n"
    image = image_of(
        ready(target, code=user_code(tmp_path, {"a.c": dropped + PROBE % "*out = 1;"}))
    )
    assert {image.line_at(address) for address in region(image, "code")[:4]} == {"a.c:904"}
