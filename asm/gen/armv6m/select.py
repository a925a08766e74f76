"""The scan of a table."""

from gen.armv6m.calls import SYNTAX
from gen.listing import ENTRY_BYTES, Listing

COLUMN = ("r4", "r5", "r6", "r7")


def table_select() -> str:
    """Goes down the table once for each column of four words."""
    asm = Listing()
    asm.op("mov", "r12", "r0")
    asm.op("movs", "r0", f"#{ENTRY_BYTES}")
    asm.op("muls", "r1", "r0")
    asm.op("add", "r0", "r12")
    asm.note("the end of the output, the table's size and the index wait on the stack")
    asm.op("push", "{r0-r2, r4-r7, lr}")
    asm.op("adds", "r1", "r3")
    asm.op("mov", "lr", "r1")
    asm.raw("1:")
    asm.op("ldr", "r2", "[sp, #8]")
    for register in COLUMN:
        asm.op("movs", register, "#0")
    asm.raw("2:")
    asm.note("only the chosen entry borrows")
    asm.op("subs", "r2", "#1")
    asm.op("sbcs", "r0", "r0")
    for index, register in enumerate(COLUMN):
        asm.op("ldr", "r1", f"[r3, #{4 * index}]")
        asm.op("ands", "r1", "r0")
        asm.op("orrs", register, "r1")
    asm.op("adds", "r3", f"#{ENTRY_BYTES}")
    asm.op("cmp", "r3", "lr")
    asm.op("bcc", "2b")

    asm.op("mov", "r0", "r12")
    asm.op("stm", "r0!", "{r4-r7}")
    asm.op("mov", "r12", "r0")
    asm.op("ldr", "r1", "[sp, #4]")
    asm.op("subs", "r3", "r1")
    asm.op("adds", "r3", f"#{4 * len(COLUMN)}")
    asm.op("ldr", "r1", "[sp]")
    asm.op("cmp", "r0", "r1")
    asm.op("bne", "1b")
    asm.op("pop", "{r0-r2, r4-r7, pc}")
    return SYNTAX.kernel("table_select", asm, 28)
