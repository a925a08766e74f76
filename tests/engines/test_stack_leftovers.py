"""The search for secrets reaches every byte that a callee may use."""

import pytest

from saltpan.engines.session import Session
from support import probe_for, probe_operation, ready

# Each leaves data[0] in the callee's byte that is nearest to the caller's frame.
_ARM = "ldrb r2, [r1]; sub sp, #8; mov r3, sp; strb r2, [r3, #7]; add sp, #8; bx lr"
_TOPMOST = {
    "cortex-m0": _ARM,
    "cortex-m4": _ARM,
    "avr": "movw r30, r22; ld r18, Z; push r18; pop r18; ret",
    "msp430": "push #0; mov.b @r13, 1(r1); pop r14; ret",
    "riscv32": "lbu a2, 0(a1); addi sp, sp, -16; sb a2, 15(sp); addi sp, sp, 16; ret",
    "mips": "lbu $6, 0($5); sb $6, 15($sp); jr $31",
}
# What the call itself pushes.
_RETURN_ADDRESS = {"avr": 3, "msp430": 2}


@pytest.mark.parametrize(
    ("target", "engine"),
    [
        *((target, None) for target in _TOPMOST),
        *(("cortex-m0", "qemu"), ("riscv32", "qemu"), ("msp430", "mspdebug")),
    ],
)
@pytest.mark.slow_unless(target="cortex-m0", engine=None)
def test_the_leftovers_end_at_the_callers_frame(tmp_path, target, engine):
    code = probe_for(target, tmp_path, _TOPMOST[target])
    with Session(ready(target, engine=engine, code=code)) as session:
        runs = [session.run(probe_operation(1), {"data": each}) for each in (b"a", b"b")]
    topmost = -1 - _RETURN_ADDRESS.get(target, 0)
    assert bytes(run.stack_leftovers[topmost] for run in runs) == b"ab"


@pytest.mark.parametrize("target", ["pic24", "dspic"])
@pytest.mark.slow
def test_on_a_rising_stack_the_first_byte_is_searched(tmp_path, target):
    code = probe_for(target, tmp_path, "mov.b [w1], [w15]; return")
    with Session(ready(target, code=code)) as session:
        runs = [session.run(probe_operation(1), {"data": each}) for each in (b"a", b"b")]
    assert runs[0].stack_leftovers != runs[1].stack_leftovers
