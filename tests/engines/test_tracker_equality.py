"""What an accepted branch makes public, and what it must leave marked."""

from dataclasses import replace

import pytest

from saltpan.engines.session import Session
from saltpan.engines.tracker import Marking, Tracker, rights
from saltpan.model.conditions import PLAIN
from support import probe_for, probe_operation, ready

# Each family's way to load the secrets x and y, to copy y over x, and to store x and y and return.
_ARM = ("ldrb r2, [r1]; ldrb r3, [r1, #1]", "mov r2, r3", "strb r2, [r0]; strb r3, [r0, #1]; bx lr")
_FRAMES = {
    "cortex-m0": _ARM,
    "cortex-m4": _ARM,
    "avr": (
        "movw r30, r22; ld r18, Z; ldd r19, Z+1; movw r30, r24",
        "mov r18, r19",
        "st Z, r18; std Z+1, r19; ret",
    ),
    "msp430": (
        "mov.b @r13, r14; mov.b 1(r13), r15",
        "mov r15, r14",
        "mov.b r14, 0(r12); mov.b r15, 1(r12); ret",
    ),
    "riscv32": ("lbu a2, 0(a1); lbu a3, 1(a1)", "", "sb a2, 0(a0); sb a3, 1(a0); ret"),
    "mips": ("lbu $6, 0($5); lbu $7, 1($5)", "", "sb $6, 0($4); sb $7, 1($4); jr $31"),
    "pic24": (
        "ze [w1++], w2; ze [w1], w3",
        "mov w3, w2",
        "mov.b w2, [w0++]; mov.b w3, [w0]; return",
    ),
}
# A test of x against zero, one of x against y, and the branch of each.
_TESTS = [
    ("cortex-m0", "cmp r2, #0", "cmp r2, r3", "bne 1f"),
    ("cortex-m0", "movs r1, r2", "subs r1, r2, r3", "beq 1f"),
    ("cortex-m4", "cmp r2, #0", "cmp r2, r3", "it ne; strbne r2, [r0]"),
    ("cortex-m4", "cbz r2, 1f", "", ""),
    ("avr", "tst r18", "cp r18, r19", "brne 1f"),
    ("avr", "cp r18, r1; cpc r1, r1", "cp r1, r1; cpc r18, r19", "breq 1f"),
    ("avr", "cpse r18, r1", "cpse r18, r19", ""),
    ("msp430", "tst r14", "cmp r15, r14", "jne 1f"),
    ("riscv32", "bnez a2, 1f", "bne a2, a3, 1f", ""),
    ("mips", "bnez $6, 1f", "bne $6, $7, 1f", ""),
    ("pic24", "cp w2, #0", "cp w2, w3", "bra nz, 1f"),
]


def still_marked(folder, target, *middle, x=0, accept=True):
    """Which of x and y have marks after these instructions. y is 0."""
    operation = probe_operation(2)
    load, _, store = _FRAMES[target]
    assembly = "; ".join([load, *middle, "nop", "1:", store])
    setup = ready(target, code=probe_for(target, folder, assembly))
    with Session(setup) as session:
        mailbox = session.mailbox(operation, {"data": bytes([x, 0])}, PLAIN)
        marking = Marking.of_secrets(operation, mailbox, ["data"])
        with Tracker(setup.part.family.tracker, session.program(operation)) as tracker:
            [key] = tracker.run(mailbox.request, rights(mailbox), marking, 10**6).sites
            marking = replace(marking, accepted=[key if accept else key + 1])
            tracked = tracker.run(mailbox.request, rights(mailbox), marking, 10**6)
    assert not tracked.stopped
    marks = tracked.marked(mailbox.buffers["out"])
    return "".join(name for name, mark in zip("xy", marks, strict=True) if mark)


@pytest.mark.parametrize(("target", "with_zero", "with_y", "branch"), _TESTS)
@pytest.mark.slow_unless(target="cortex-m0")
def test_only_a_register_that_equals_a_public_value_loses_its_marks(
    tmp_path, target, with_zero, with_y, branch
):
    assert still_marked(tmp_path, target, with_zero, branch) == "y"
    assert still_marked(tmp_path, target, with_zero, branch, x=1) == "xy"
    assert still_marked(tmp_path, target, with_zero, branch, accept=False) == "xy"
    if with_y:
        assert still_marked(tmp_path, target, with_y, branch) == "xy"
    if branch:
        # Another secret, with the same value and the same marks, takes the register.
        assert still_marked(tmp_path, target, with_zero, _FRAMES[target][1], branch) == "xy"
