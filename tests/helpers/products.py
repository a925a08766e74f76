"""Products as a user might write them, for the prover: by rows and by columns, on each family.

Each is `product(out, a, b)`. A line that ends in CARRY passes a carry on, and one such line can be
left out.
"""

CARRY = " /* carry */"


def _columns(n):
    """For each column, its number and the indices of its pairs."""
    return [(k, [(i, k - i) for i in range(n) if 0 <= k - i < n]) for k in range(2 * n)]


def _m0_rows(size):
    n = size // 2
    yield "push {r4-r6}"
    for i in range(n):
        yield from (f"ldrh r3, [r2, #{2 * i}]", "movs r4, #0")
        for j in range(n):
            yield from (f"ldrh r5, [r1, #{2 * j}]", "muls r5, r3", "adds r5, r4" + CARRY)
            yield from [f"ldrh r6, [r0, #{2 * (i + j)}]", "adds r5, r6"] if i else []
            yield from (f"strh r5, [r0, #{2 * (i + j)}]", "lsrs r4, r5, #16")
        yield f"strh r4, [r0, #{2 * (i + n)}]"
    yield from ("pop {r4-r6}", "bx lr")


def _m0_columns(size):
    yield from ("push {r4-r7}", "movs r4, #0", "movs r7, #0")
    for k, pairs in _columns(size // 2):
        yield "movs r5, #0"
        for i, j in pairs:
            yield from (f"ldrh r3, [r1, #{2 * i}]", f"ldrh r6, [r2, #{2 * j}]", "muls r3, r6")
            yield from ("adds r4, r3", "adcs r5, r7" + CARRY)
        yield from (f"strh r4, [r0, #{2 * k}]", "lsrs r4, #16", "lsls r5, #16", "orrs r4, r5")
    yield from ("pop {r4-r7}", "bx lr")


def _m4_rows(size):
    yield "push {r4-r7}"
    for i in range(0, size, 4):
        yield from (f"ldr r3, [r2, #{i}]", "movs r4, #0")
        for j in range(0, size, 4):
            yield from (f"ldr r5, [r1, #{j}]", "umull r5, r6, r5, r3")
            if i:
                yield from (f"ldr r7, [r0, #{i + j}]", "adds r5, r7", "adc r6, #0")
            yield from (
                "adds r5, r4",
                "adc r6, #0" + CARRY,
                f"str r5, [r0, #{i + j}]",
                "mov r4, r6",
            )
        yield f"str r4, [r0, #{i + size}]"
    yield from ("pop {r4-r7}", "bx lr")


def _m4_columns(size):
    yield from ("push {r4-r7}", "movs r4, #0", "movs r5, #0")
    for k, pairs in _columns(size // 4):
        yield "movs r6, #0"
        for i, j in pairs:
            yield from (
                f"ldr r3, [r1, #{4 * i}]",
                f"ldr r7, [r2, #{4 * j}]",
                "umull r3, r7, r3, r7",
            )
            yield from ("adds r4, r3", "adcs r5, r7", "adc r6, #0" + CARRY)
        yield from (f"str r4, [r0, #{4 * k}]", "mov r4, r5", "mov r5, r6")
    yield from ("pop {r4-r7}", "bx lr")


def _riscv_rows(size):
    for i in range(0, size, 4):
        yield from (f"lw a3, {i}(a2)", "li a4, 0")
        for j in range(0, size, 4):
            yield from (f"lw t0, {j}(a1)", "mulhu t1, t0, a3", "mul t0, t0, a3")
            if i:
                yield from (f"lw t2, {i + j}(a0)", "add t0, t0, t2", "sltu t2, t0, t2")
                yield "add t1, t1, t2" + CARRY
            yield from (
                "add t0, t0, a4",
                "sltu a4, t0, a4",
                "add a4, a4, t1",
                f"sw t0, {i + j}(a0)",
            )
        yield f"sw a4, {i + size}(a0)"
    yield "ret"


def _riscv_columns(size):
    yield from ("li a3, 0", "li a4, 0")
    for k, pairs in _columns(size // 4):
        yield "li a5, 0"
        for i, j in pairs:
            yield from (f"lw t0, {4 * i}(a1)", f"lw t1, {4 * j}(a2)", "mul t2, t0, t1")
            yield from ("mulhu t0, t0, t1", "add a3, a3, t2", "sltu t2, a3, t2", "add t0, t0, t2")
            yield from ("add a4, a4, t0", "sltu t0, a4, t0", "add a5, a5, t0" + CARRY)
        yield from (f"sw a3, {4 * k}(a0)", "mv a3, a4", "mv a4, a5")
    yield "ret"


_AVR_START = ("push r28", "push r29", "movw r28, r22", "clr r19")
_AVR_END = ("clr r1", "pop r29", "pop r28", "ret")


def _avr_rows(size):
    yield from (*_AVR_START, "movw r30, r24", "movw r26, r20")
    for i in range(size):
        yield from ("ld r20, X+", "clr r21")
        for j in range(size):
            yield from (f"ldd r18, Y+{j}", "mul r18, r20", "add r0, r21", "adc r1, r19" + CARRY)
            yield from [f"ldd r18, Z+{i + j}", "add r0, r18", "adc r1, r19"] if i else []
            yield from (f"std Z+{i + j}, r0", "mov r21, r1")
        yield f"std Z+{i + size}, r21"
    yield from _AVR_END


def _avr_columns(size):
    yield from (*_AVR_START, "movw r26, r24", "movw r30, r20", "clr r22", "clr r23")
    for _, pairs in _columns(size):
        yield "clr r24"
        for i, j in pairs:
            yield from (f"ldd r18, Y+{i}", f"ldd r20, Z+{j}", "mul r18, r20")
            yield from ("add r22, r0", "adc r23, r1", "adc r24, r19" + CARRY)
        yield from ("st X+, r22", "mov r22, r23", "mov r23, r24")
    yield from _AVR_END


_MPY, _MAC, _OP2, _RESLO, _RESHI, _SUMEXT = (f"&{0x130 + at}" for at in (0, 4, 8, 10, 12, 14))
_MSP430_START, _MSP430_END = ("push r2", "dint", "nop"), ("pop r2", "ret")


def _msp430_rows(size):
    yield from _MSP430_START
    for i in range(0, size, 2):
        yield from (f"mov {i}(r14), {_MPY}", "clr r11")
        for j in range(0, size, 2):
            yield from (f"mov {j}(r13), {_OP2}", "mov r11, r15", f"add {_RESLO}, r15")
            yield from (f"mov {_RESHI}, r11", "adc r11" + CARRY)
            yield from [f"add r15, {i + j}(r12)", "adc r11"] if i else [f"mov r15, {j}(r12)"]
        yield f"mov r11, {i + size}(r12)"
    yield from _MSP430_END


def _msp430_columns(size):
    yield from (*_MSP430_START, f"clr {_RESLO}", f"clr {_RESHI}")
    for k, pairs in _columns(size // 2):
        yield "clr r15"
        for i, j in pairs:
            yield from (f"mov {2 * i}(r13), {_MAC}", f"mov {2 * j}(r14), {_OP2}")
            yield f"add {_SUMEXT}, r15" + CARRY
        yield from (f"mov {_RESLO}, {2 * k}(r12)", f"mov {_RESHI}, {_RESLO}", f"mov r15, {_RESHI}")
    yield from _MSP430_END


def _pic_rows(size):
    for i in range(0, size, 2):
        yield from (f"mov [w2+{i}], w3", "clr w4")
        for j in range(0, size, 2):
            yield from (f"mov [w1+{j}], w5", "mul.uu w5, w3, w6", "add w6, w4, w6", "mov w7, w4")
            yield "addc w4, #0, w4" + CARRY
            yield from [f"mov [w0+{i + j}], w5", "add w6, w5, w6", "addc w4, #0, w4"] if i else []
            yield f"mov w6, [w0+{i + j}]"
        yield f"mov w4, [w0+{i + size}]"
    yield "return"


def _pic_columns(size):
    yield from ("clr w3", "clr w4")
    for _, pairs in _columns(size // 2):
        yield "clr w5"
        for i, j in pairs:
            yield from (f"mov [w1+{2 * i}], w6", f"mov [w2+{2 * j}], w7", "mul.uu w6, w7, w6")
            yield from ("add w3, w6, w3", "addc w4, w7, w4", "addc w5, #0, w5" + CARRY)
        yield from ("mov w3, [w0++]", "mov w4, w3", "mov w5, w4")
    yield "return"


ASSEMBLY = {
    "avr": {"rows": _avr_rows, "columns": _avr_columns},
    "cortex-m0": {"rows": _m0_rows, "columns": _m0_columns},
    "cortex-m4": {"rows": _m4_rows, "columns": _m4_columns},
    "msp430": {"rows": _msp430_rows, "columns": _msp430_columns},
    "pic24": {"rows": _pic_rows, "columns": _pic_columns},
    "riscv32": {"rows": _riscv_rows, "columns": _riscv_columns},
}


def in_assembly(target, method, size, drops_a_carry=False):
    """The source of a product of `size` bytes. The carry that is dropped is a middle one."""
    lines = list(ASSEMBLY[target][method](size))
    if drops_a_carry:
        carries = [at for at, line in enumerate(lines) if line.endswith(CARRY)]
        del lines[carries[len(carries) // 2 + 1]]
    thumb = [".syntax unified", ".thumb"] if target.startswith("cortex") else []
    start = [".text", ".global product", ".type product, %function", "product:"]
    if target == "pic24":
        start = [".text", ".global _product", "_product:"]
    return "\n".join([*thumb, *start, *lines, ""])
