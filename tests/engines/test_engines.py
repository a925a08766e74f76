"""What the counting engines report and refuse, on short probes whose cost is known."""

import struct

import pytest

from saltpan import Fault
from saltpan.engines import child, pipes
from saltpan.engines.base import Options
from saltpan.engines.session import Session
from support import probe_code, probe_operation, ready

RETURN = {"avr": "ret", "avr-328p": "ret", "cortex-m0": "bx lr"}


@pytest.fixture
def run(tmp_path):
    def run(target, assembly, data=bytes(16), interrupts=False):
        text = "\n".join([*assembly.split(";"), RETURN.get(target, "ret")])
        setup = ready(target, max_cycles=100_000, code=probe_code(tmp_path, text))
        with Session(setup, Options(interrupts=interrupts)) as session:
            return session.run(probe_operation(), {"data": data})

    return run


# The call and the return: 5 + 5, 4 + 4, 4 + 3, 5 + 3 and 4 + 4 cycles.
EMPTY = {"avr": 10, "avr-328p": 8, "cortex-m0": 7, "msp430": 8, "msp430x16": 8}


@pytest.mark.parametrize(
    ("target", "assembly", "cycles", "stack"),
    [
        ("avr", "", 0, 3),
        ("avr-328p", "", 0, 2),
        ("avr", "push r2; mul r2, r2; clr r1; pop r2", 7, 4),
        ("avr", "ldi r24, 3; 1: dec r24; brne 1b", 1 + 3 + 2 + 2 + 1, 3),
        ("cortex-m0", "", 0, 0),
        ("cortex-m0", "muls r2, r3; uxth r2, r2; mov r12, r2; nop", 4, 0),
        ("cortex-m0", "ldr r2, [r1]; strb r2, [r0]; ldm r1!, {r2, r3}; stm r0!, {r2, r3}", 10, 0),
        ("cortex-m0", "push {r4, r5}; sub sp, #16; add sp, #16; pop {r4, r5}", 8, 24),
        ("cortex-m0", "push {r4, lr}; pop {r4, pc}", 3 + 5 - 3, 8),
        ("cortex-m0", "cmp r0, r0; beq 1f; 1: bne 2f; 2: b 3f; 3:", 1 + 3 + 1 + 3, 0),
        ("cortex-m0", "movs r2, #1; cmp r2, #2; blt 1f; 1: bhi 2f; 2: bls 3f; 3:", 9, 0),
        ("cortex-m0", "mov pc, lr", 0, 0),
        ("msp430", "", 0, 2),
        ("msp430", "mov #1, r15; mov #3, r15; add 2(r13), r15; mov r15, 0(r12)", 1 + 2 + 3 + 4, 2),
        ("msp430x16", "mov #1, r15; mov #3, r15; add 2(r13), r15; mov r15, 0(r12)", 9, 2),
        ("msp430x16", "add r15, 0(r12); cmp @r13, 0(r12); mov 2(r13), 0(r12)", 4 + 4 + 5, 2),
        ("msp430", "push #3; pop r15; jmp 1f; 1:", 4 + 2 + 2, 4),
        ("msp430x16", "push #3; pop r15", 3 + 2, 4),
        ("msp430x16", ".word 0x152a, 0x1728", 5 + 5, 8),  # pushm.w and popm.w #3, r10
        ("msp430x16", ".word 0x0e5f", 4, 2),  # rlam.w #4, r15
    ],
)
def test_cycles_and_stack(run, target, assembly, cycles, stack):
    outcome = run(target, assembly)
    assert (outcome.cycles - EMPTY[target], outcome.stack_bytes) == (cycles, stack)


@pytest.mark.parametrize(
    ("target", "assembly", "kind", "message"),
    [
        ("avr", ".word 0xffff", "crash", "invalid instruction"),
        ("avr", ".word 0x0001", "crash", "invalid instruction"),
        ("avr", "sleep", "crash", "sleep"),
        ("avr", "jmp 0x10000", "crash", "no code"),
        ("avr-328p", "sts 0x900, r1", "crash", "outside RAM"),
        ("avr", "clr r30; clr r31; ldd r0, Z+5", "crash", "outside RAM"),
        ("avr", "inc r1", "abi", "r1 was not"),
        ("avr", "inc r17", "abi", "r17 was not"),
        ("avr", "cli", "abi", "interrupt flag"),
        ("avr-328p", "1: push r0; rjmp 1b", "memory", "stack"),
        ("cortex-m0", "adds r1, #2; ldr r2, [r1]", "crash", "unaligned"),
        ("cortex-m0", "adds r0, #1; strh r2, [r0]", "crash", "unaligned"),
        ("cortex-m0", "adds r1, #2; ldm r1!, {r2, r3}", "crash", "unaligned"),
        ("cortex-m0", "adds r0, #2; stm r0!, {r2, r3}", "crash", "unaligned"),
        ("cortex-m0", "mov r2, pc; bx r2; nop; nop", "crash", "not Thumb code"),
        ("cortex-m0", ".hword 0xfba2, 0x2303", "crash", "undefined"),  # umull
        ("cortex-m0", ".hword 0xb100; nop; nop", "crash", "undefined"),  # cbz
        ("cortex-m0", ".hword 0xbf08; nop", "crash", "undefined"),  # it
        ("cortex-m0", "mov r2, pc; strb r2, [r2]", "crash", "outside RAM"),
        ("cortex-m0", "movs r2, #0; ldr r2, [r2]", "crash", "read from 0x0, outside RAM"),
        ("cortex-m0", "mov r11, r0", "abi", "r11 was not"),
        ("cortex-m0", "sub sp, #8", "abi", "stack pointer"),
        ("cortex-m0", "1: push {r0}; b 1b", "memory", "stack"),
        ("msp430", ".word 0x152a", "crash", "undefined"),  # pushm.w, on a plain MSP430
        ("msp430x32", ".word 0x134f", "crash", "not modelled"),  # calla
        ("msp430x32", ".word 0x1800", "crash", "not modelled"),  # an extension word
        ("msp430", "dadd r15, r15", "crash", "not modelled"),
        ("msp430", "bis #16, r2", "crash", "low-power"),
        ("msp430", "mov 1(r13), r15", "crash", "odd address"),
        ("msp430", "mov r15, &0x8000", "crash", "outside RAM"),
        ("msp430", "mov r15, &0x4c0", "crash", "outside RAM"),
        ("msp430x16", "mov r15, &0x4d0", "crash", "outside RAM"),  # MPY32L
        ("msp430", "inc r10", "abi", "r10 was not"),
        ("msp430", "dint; nop", "abi", "interrupt flag"),
        ("msp430", "1: jmp 1b", "hang", "100000 cycles"),
    ],
)
def test_refusals(run, target, assembly, kind, message):
    with pytest.raises(Fault, match=message) as caught:
        run(target, assembly)
    assert caught.value.kind == kind


@pytest.mark.parametrize(
    ("target", "assembly"),
    [
        (
            "avr",
            "ldi r18, 7; push r18; pop r18; in r30, 0x3d; in r31, 0x3e; ld r18, Z;"
            "movw r30, r24; st Z, r18",
        ),
        (
            "cortex-m0",
            "mov r3, sp; subs r3, #8; movs r2, #7; str r2, [r3]; ldr r2, [r3]; str r2, [r0]",
        ),
        ("msp430", "mov #7, -4(r1); mov -4(r1), 0(r12)"),
        ("msp430", "mov #7, &0x130; mov #1, &0x138; mov &0x13a, 0(r12)"),
        # Without a nop after dint.
        ("msp430", "mov #7, &0x130; dint; mov #1, &0x138; mov &0x13a, 0(r12); eint"),
    ],
)
def test_interrupts_spoil_unsafe_code(run, target, assembly):
    assert run(target, assembly).output[0] == 7
    assert run(target, assembly, interrupts=True).output[0] != 7


def test_an_interrupt_between_the_halves_of_the_avr_stack_pointer(run):
    assembly = "in r24, 0x3d; in r25, 0x3e; out 0x3e, r25; out 0x3d, r24"
    with pytest.raises(Fault, match="half written"):
        run("avr", assembly, interrupts=True)


@pytest.mark.parametrize(
    ("target", "assembly"),
    [
        # Both ways take the same number of cycles.
        ("avr", "movw r30, r22; ld r18, Z; sbrc r18, 0; nop"),
        ("avr", "movw r30, r22; ld r30, Z; clr r31; lpm"),
        ("avr", "movw r26, r22; ld r18, X; add r26, r18; ld r18, X+"),
        ("cortex-m0", "ldrb r2, [r1]; cmp r2, #0; beq 1f; nop; nop; 1:"),
        ("msp430", "tst 0(r13); jz 1f; nop; jmp 2f; 1: nop; jmp 2f; 2:"),
    ],
)
def test_the_trace_shows_what_cycles_do_not(run, target, assembly):
    first, second = (run(target, assembly, bytes([byte]) + bytes(15)) for byte in (0, 1))
    assert first.cycles == second.cycles
    assert first.trace != second.trace


@pytest.mark.parametrize(
    ("assembly", "base", "expected"),
    [
        *((f"{load} r2, [r1, #4]", "r1", "r4") for load in ("ldr", "ldrh", "ldrb")),
        *((f"{store} r2, [r0, #8]", "r0", "w8") for store in ("str", "strh", "strb")),
        *(
            (f"movs r3, #12; {load} r2, [r1, r3]", "r1", "r12")
            for load in ("ldr", "ldrh", "ldrb", "ldrsh", "ldrsb")
        ),
        *((f"movs r3, #4; {kind} r2, [r0, r3]", "r0", "w4") for kind in ("str", "strh", "strb")),
        ("ldm r1, {r1, r2, r3}", "r1", "r0 r4 r8"),
        ("stm r0!, {r2, r3}", "r0", "w0 w4"),
        ("sub sp, #8; str r2, [sp, #4]; ldr r2, [sp]; add sp, #8", "sp", "w-4 r-8"),
        ("push {r4, lr}; pop {r4, pc}", "sp", "w-8 w-4 r-8 r-4"),
        ("ldr r2, 1f; nop; ldr r2, 1f; bx lr; .p2align 2; 1: .word 0", "pc", "r8 r8"),
        ("adds r2, r1, r0; mov r12, r2; adr r2, 1f; uxtb r2, r2; .p2align 2; 1:", "r0", ""),
    ],
)
def test_the_cortex_m0s_data_addresses(assembly, base, expected, tmp_path):
    """The driver works them out itself, so each form of load and store is tried."""
    # The first access puts the base address into the output.
    text = "\n".join([f"mov r2, {base}", "str r2, [r0, #12]", *assembly.split(";"), "bx lr"])
    operation, inputs = probe_operation(), {"data": bytes(16)}
    with Session(ready("cortex-m0", code=probe_code(tmp_path, text))) as session:
        start = int.from_bytes(session.run(operation, inputs).output[12:], "little")
        events = list(struct.iter_unpack("<II", b"".join(session.events(operation, inputs))))
    seen = [f"{'rw'[kind & 1]}{address - start}" for address, kind in events if kind & 2]
    assert seen[1:] == expected.split()


# ---- What mspdebug cannot confirm: the MSP430X's instructions and its 32-bit multiplier ----

DATA = bytes.fromhex("f1e2d3c4b5a69788796a5b4c3d2e1f80")
LOAD_32_BY_32 = "mov 0(r13), &{0}; mov 2(r13), &{0}+2; mov 4(r13), &0x4e0; mov 6(r13), &0x4e2;"


def number(start, end, signed=False):
    return int.from_bytes(DATA[start:end], "little", signed=signed)


def test_pushm_order_and_popm(run):
    load = "mov #1, r13; mov #2, r14; mov #3, r15; .word 0x152f;"  # pushm.w #3, r15
    # The top of the stack, then popm.w #2, r15.
    store = "pop r11; mov r11, 0(r12); clr r14; .word 0x171e; mov r14, 2(r12); mov r15, 4(r12)"
    assert run("msp430x16", load + store).output[:6] == bytes([1, 0, 2, 0, 3, 0])


@pytest.mark.parametrize(
    ("opcode", "expected"),
    [(0x085F, 0x7C5E), (0x095F, 0xFC5E), (0x0A5F, 0x1788), (0x0B5F, 0x1C5E)],
    ids=["rrcm", "rram", "rlam", "rrum"],
)
def test_three_bit_shifts(run, opcode, expected):
    output = run("msp430x16", f"mov @r13, r15; setc; .word {opcode}; mov r15, 0(r12)", DATA).output
    assert int.from_bytes(output[:2], "little") == expected


@pytest.mark.parametrize("mode", range(4), ids=["MPY32", "MPYS32", "MAC32", "MACS32"])
def test_32_bit_multiplier(run, mode):
    signed, accumulates = bool(mode & 1), mode >= 2
    preload = "".join(f"mov {8 + 2 * i}(r13), &{0x4E4 + 2 * i};" for i in range(4))
    read = "".join(
        f"mov &{at}, {2 * i}(r12);" for i, at in enumerate([*range(0x4E4, 0x4EC, 2), 0x4CE])
    )
    output = run("msp430x32", preload + LOAD_32_BY_32.format(0x4D0 + 4 * mode) + read, DATA).output
    total = number(0, 4, signed) * number(4, 8, signed) + accumulates * number(8, 16)
    assert int.from_bytes(output[:8], "little") == total % 2**64
    sumext = 0xFFFF * (total >> 63 & 1) if signed else total >> 64
    assert int.from_bytes(output[8:10], "little") == sumext


@pytest.mark.parametrize(
    ("target", "start", "access", "wait"),
    [
        ("msp430", "mov #0x13a, r14; mov r15, &0x130; mov r15, &0x138;", "mov @r14, r15", 1),
        ("msp430x16", "mov #0x4cc, r14; mov r15, &0x4c0; mov r15, &0x4c8;", "add @r14, r15", 1),
        # OP2H is written 5 cycles after OP2L, so RES2 and RES3 take 5 and 6 more.
        ("msp430x32", LOAD_32_BY_32.format(0x4D0), "mov &0x4e8, r15", 2),
        ("msp430x32", LOAD_32_BY_32.format(0x4D0), "mov &0x4ea, r15", 3),
        ("msp430x32", LOAD_32_BY_32.format(0x4D0), "mov &0x4ce, r15", 3),
        ("msp430x32", LOAD_32_BY_32.format(0x4D0), "mov r15, &0x4d0", 3),
        # From registers OP2H is 3 after OP2L, whose 11 cycles then decide.
        (
            "msp430x32",
            "mov r15, &0x4d0; mov r15, &0x4d2; mov r15, &0x4e0; mov r15, &0x4e2;",
            "mov &0x4ea, r15",
            5,
        ),
    ],
)
def test_multiplier_access_one_cycle_early_is_refused(run, target, start, access, wait):
    run(target, start + "nop;" * wait + access)
    with pytest.raises(Fault, match="too early, by 1 cycle"):
        run(target, start + "nop;" * (wait - 1) + access)


@pytest.mark.parametrize("kind", [pipes.PolledPipes, pipes.PumpedPipes])
def test_a_child_is_read_while_it_is_written_to_and_its_silence_and_end_are_seen(kind, monkeypatch):
    monkeypatch.setattr(child, "Pipes", kind)
    echo = child.Child("cat", ["cat"])
    # More than both pipes hold.
    data = bytes(range(256)) * 1000
    echo.send(data)
    assert echo.read(len(data)) == data
    echo.allow(0.05)
    with pytest.raises(child.ChildSilent):
        echo.read(1)
    echo.allow(1e12)
    echo.end_input()
    with pytest.raises(child.ChildEnded, match="exit status 0"):
        echo.read(1)
    echo.close()
