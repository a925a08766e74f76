"""The prover's meanings of Thumb and RISC-V instructions, against the simulators."""

import random
import re
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

import prover_rig
from random_code import arm, riscv, thumb2
from saltpan.arch.arm.instructions import TABLE as ARM
from saltpan.arch.riscv.instructions import TABLE as RISCV
from saltpan.arch.table import Decoded
from saltpan.engines.session import Session
from saltpan.prove.cpus import MACHINES
from saltpan.prove.stops import Stop, Unsupported
from support import probe_code, probe_operation, ready
from tracker_rig import random_word

# The mnemonics that have a meaning. Every other one must be refused.
ARM_MEANINGS = re.compile(
    r"(mov|mvn|and|bic|orr|orn|eor|add|adc|sub|sbc|rsb|lsl|lsr|asr|ror|mul)s?|tst|teq|cm[np]|adr"
    r"|(add|sub|mov)w|movt|[su]bfx|bf[ic]|[su]xta?[bh]|rev(16|sh)?|ml[as]|[su]m(ull|lal)|umaal"
    r"|sm(ul|la|lal)[bt][bt]|pkh(bt|tb)|sel|u(add|sub)(8|16)|mrs|msr|nop|it|vmov(\.f?32)?"
    r"|(ldr|str)(s?[bh]|d)?|v?(ldm|stm)(ia|db)?|v?push|v?pop|vldr|vstr"
    r"|b(l|x|lx|eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?|cbn?z"
)
RISCV_WITHOUT = re.compile(r"divu?|remu?|min|max|c[lt]z|cpop|orc\.b|clmul.?|b(clr|ext|set|inv)i?")
STORE_SP = {"arm": "mov r1, sp; str r1, [r0]; bx lr", "riscv": "sw sp, 0(a0); ret"}


def arm_has_meaning(row):
    if {"PRIMASK", "BASEPRI"} & {*row.reads, *row.writes}:
        return False
    return bool(ARM_MEANINGS.fullmatch(row.mnemonic)) and (row.mnemonic != "vmov.f32" or row.reads)


def riscv_has_meaning(row):
    return row.complete and not RISCV_WITHOUT.fullmatch(row.mnemonic)


class Thumb2(thumb2.Code):
    """Without the FPU's flags, which the prover does not keep, and without the 16-bit `movs` of a
    register, which is unpredictable in an IT block.
    """

    def __init__(self, target):
        movs = ARM.find(0)
        super().__init__(target, lambda row: arm_has_meaning(row) and row is not movs)

    def assembly(self, rng):
        text, descriptions = super().assembly(rng)
        return re.sub(r"(?m)^.*fpscr.*\n", "", text), descriptions


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """The rig's, for programs that put the stack's address into a state, or data below sp."""

    def with_the_real_stack(code, target, seed):
        kind = ready(target).part.family.tracker
        setup = ready(target, code=probe_code(tmp_path / "sp", STORE_SP[kind]))
        with Session(setup) as session:
            size = code.SLOTS * code.STATE_BYTES
            output = session.run(probe_operation(size), {"data": bytes(size)}).output

        class Placed(MACHINES[kind]):
            def enter(self, arguments):
                [place] = self.stack.start.operands
                place.low = int.from_bytes(output[:4], "little") // self.stack_alignment
                super().enter(arguments)

            def _follow_stack(self):
                pass

        monkeypatch.setitem(MACHINES, kind, Placed)
        return prover_rig.compare(code, target, tmp_path, seed, rounds=6)

    return with_the_real_stack


@pytest.mark.slow_unless(seed=0)
@pytest.mark.parametrize("seed", range(4))
def test_armv6m(compare, monkeypatch, seed):
    def predictable(rng, row):
        word = random_word(rng, row)
        compares_pc = row.mnemonic == "cmp" and 15 in Decoded(ARM, row, word).reads
        return predictable(rng, row) if compares_pc else word

    def padded(rng):
        """A literal may be 1,020 bytes ahead."""
        text, descriptions = arm.assembly(rng)
        return text.replace(".ltorg", ".ltorg; .space 1024"), descriptions

    monkeypatch.setattr(arm, "random_word", predictable)
    code = SimpleNamespace(SLOTS=arm.SLOTS, STATE_BYTES=arm.STATE_BYTES, assembly=padded)
    assert compare(code, "cortex-m0plus", seed) >= set(arm._ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m33"])
def test_thumb2(compare, target, seed):
    code = Thumb2(target)
    assert compare(code, target, seed) >= set(code._rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_riscv(compare, monkeypatch, seed):
    monkeypatch.setattr(
        prover_rig,
        "probe_for",
        lambda target, *given: replace(probe_code(*given), flags=riscv.FLAGS),
    )
    assembly = partial(riscv.assembly, wanted=riscv_has_meaning)
    code = SimpleNamespace(SLOTS=riscv.SLOTS, STATE_BYTES=riscv.STATE_BYTES, assembly=assembly)
    ran = compare(code, "riscv32", seed)
    assert ran >= set(filter(riscv_has_meaning, riscv._ROWS))


def machine_with(folder, target, assembly):
    setup = ready(target, code=probe_code(folder, assembly))
    family, program = setup.part.family, setup.build(probe_operation())
    return MACHINES[family.tracker](family.instructions, program), program.image.symbols["probe"]


@pytest.mark.parametrize(
    ("target", "table", "has_meaning"),
    [("cortex-m33", ARM, arm_has_meaning), ("riscv32", RISCV, riscv_has_meaning)],
)
def test_a_row_that_is_not_compared_is_refused(tmp_path, target, table, has_meaning):
    machine, _ = machine_with(tmp_path, target, "nop")
    machine.options += ["zba", "zbb", "zbc", "zbs"]
    machine.enter([])
    rng = random.Random(0)
    for row in (row for row in table.rows if row.complete and not has_meaning(row)):
        with pytest.raises(Unsupported):
            machine.execute(Decoded(table, row, random_word(rng, row)))


# Each leaves 3 in the first register, if every jump lands where it should.
JUMPS = {
    "cortex-m4": """
        push {r4, lr}; movs r0, #0; movs r4, #3
        b.w 2f
        1: adds r0, #1; mov pc, lr; .space 5000
        2: bl 1b; subs r4, #1; bne.w 2b
        adr r1, 3f; adds r1, #1; blx r1; cbz r4, 4f; udf #0; .p2align 2
        3: push {lr}; cmp r4, #0; it eq; ldreq pc, [sp], #4; udf #0
        4: movs r1, #2; add pc, r1; udf #0; udf #0; pop {r4, pc}""",
    "riscv32": """
        mv t1, ra; li a0, 0; li t2, 3; j 2f
        step: addi a0, a0, 1; ret; .space 5000
        2: call step; addi t2, t2, -1; bnez t2, 2b
        lla t0, last + 1; jalr t0; jr t1; last: jalr zero, 0(ra)""",
}


@pytest.mark.slow
@pytest.mark.parametrize("target", JUMPS)
def test_calls_and_jumps(tmp_path, target):
    machine, entry = machine_with(tmp_path, target, JUMPS[target])
    machine.call(entry, [])
    assert machine.registers[0 if target == "cortex-m4" else 10] == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "assembly", "reason"),
    [
        ("cortex-m0", ".short 0xfba0, 0x0102", "this part has no umull"),
        ("cortex-m3", ".short 0xfbe0, 0x0162", "this part has no umaal"),
        ("cortex-m4", ".short 0xfba0, 0x1102", "manual does not say"),
        ("cortex-m4", ".short 0xe8b0, 0x0003", "manual does not say"),
        ("cortex-m4", "it eq; .short 0x0008", "in an IT block"),
        ("cortex-m4", "cmp r0, r1; it cs; strcs r0, [sp, #-4]!", "depends on an operand"),
        ("cortex-m0", "cmp r0, r1; bcs 1f; 1: bx lr", "depends on an operand"),
        ("cortex-m0", "lsls r0, r1; bx lr", "a shift depends"),
        ("cortex-m0", "movs r4, #0; bx lr", "does not restore r4"),
        ("cortex-m4", "vmov s16, r0; bx lr", "does not restore s16"),
        ("cortex-m0", "adr r0, 1f; bx r0; .p2align 2; 1: bx lr", "leaves Thumb state"),
        ("cortex-m0", "push {r0, r1}; mov r0, sp; adds r0, #1; ldr r0, [r0]", "aligned"),
        ("cortex-m4", "sub sp, #2; add sp, #2; bx lr", "multiple of 4"),
        ("riscv32", "li s11, 0; ret", "does not restore s11"),
        ("riscv32", "li gp, 0; ret", "does not restore gp"),
        ("riscv32", "sw a0, -4(sp); ret", "beyond the stack pointer"),
        ("riscv32", "jalr zero, 4(ra)", "neither its caller's"),
        ("riscv32", ".word 0x20b52533", "cannot run this sh1add"),
        ("riscv32", ".half 0", "reserved"),
    ],
)
def test_what_stops_a_run(tmp_path, target, assembly, reason):
    machine, entry = machine_with(tmp_path, target, assembly)
    with pytest.raises(Stop, match=reason):
        machine.call(entry, [])
