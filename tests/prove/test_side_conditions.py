"""Each side condition stops a kernel that breaks it, and lets the right one through."""

import random
from dataclasses import replace

import pytest

from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.kernels import algebraic
from saltpan.model.contract import Access, pointer
from saltpan.prove.execution import claims, library_claims
from saltpan.prove.stops import Unsupported, Violation
from support import probe_for, probe_operation, ready

COPY = algebraic(
    "copy",
    "",
    (pointer("out", "", 4, Access.WRITTEN), pointer("a", "", 4)),
    "out = a",
    lambda a: a,
    may_overlap=("a",),
)

_AVR = "movw r26, r24; movw r30, r22; " + "ld r0, Z+; st X+, r0; " * 4
_MSP430 = "mov @r13, 0(r12); mov 2(r13), 2(r12); "
_PIC = "mov [w1++], [w0++]; mov [w1++], [w0++]; "
_FRAME = "in r26, 0x3d; in r27, 0x3e; subi r26, 8; {} r27, 0; out 0x3e, r27; out 0x3d, r26; "
_UNFRAME = "adiw r26, 8; out 0x3e, r27; out 0x3d, r26; ret"
_LOOP = "movw r26, r24; movw r30, r22; subi r22, -4; sbci r23, -1; 1: ld r0, Z+; st X+, r0; "
_PRODUCT = "mov r4, &0x4d0; mov r4, &0x4d2; mov r4, &0x4e0; mov r4, &0x4e2; "

# Some code, with what stops it and a part of the reason. None if it is right.
CASES = {
    "avr": [
        (_AVR + "ret", None, ""),
        (_AVR + _FRAME.format("sbci") + _UNFRAME, None, ""),
        (_LOOP + "cp r30, r22; cpc r31, r23; brne 1b; ret", None, ""),
        (_LOOP + "cpse r30, r22; rjmp 1b; ret", None, ""),
        (_AVR + "ldi r30, pm_lo8(1f); ldi r31, pm_hi8(1f); ijmp; inc r2; 1: ret", None, ""),
        (_AVR + "push r2; rcall 1f; pop r2; ret; 1: inc r2; ret", None, ""),
        # It is wrong only if the frame crosses a multiple of 256.
        (_AVR + _FRAME.format("subi") + _UNFRAME, Unsupported, "not a pointer plus a constant"),
        (_AVR + "st X, r0; ret", Violation, "writes byte 4 of out"),
        (_AVR + "st -Z, r0; ret", Violation, "writes byte 3 of a"),
        (_AVR + "ld r0, Z; ret", Violation, "reads byte 4 of a"),
        (_AVR + "sts 0x200, r0; ret", Violation, "writes 0x200"),
        (_AVR + "lds r0, 0x200; ret", Unsupported, "reads 0x200"),
        (_AVR + "inc r17; ret", Violation, "restore r17"),
        (_AVR + "mul r0, r0; ret", Violation, "restore r1"),
        (_AVR + "cli; ret", Violation, "the interrupt flag"),
        (_AVR + "push r0; ret", Violation, "neither its caller's"),
        (_AVR + "out 0x3d, r0; ret", Unsupported, "half"),
        (_AVR + "out 0x05, r0; ret", Unsupported, "peripheral"),
        (_AVR + "sbrc r0, 0; nop; ret", Unsupported, "a branch depends"),
        (_AVR + "add r30, r0; ld r0, Z; ret", Unsupported, "not a pointer plus a constant"),
        (_AVR + "sleep; ret", Unsupported, "undefined"),
    ],
    "msp430x32": [
        (_MSP430 + "ret", None, ""),
        (_MSP430 + "push r4; call #1f; pop r4; ret; 1: inc r4; br #2f; inc r5; 2: ret", None, ""),
        (_MSP430 + "add #6, r4; sub #6, r4; ret", None, ""),
        (_MSP430 + _PRODUCT + "nop; " * 5 + "mov &0x4ea, r15; ret", None, ""),
        (_MSP430 + _PRODUCT + "nop; " * 4 + "mov &0x4ea, r15; ret", Violation, "is ready"),
        (_MSP430 + "mov r4, &0x4c8; ret", Unsupported, "whatever mode"),
        (_MSP430 + "mov 1(r13), r15; ret", Violation, "aligned"),
        (_MSP430 + "mov r4, -2(r1); ret", Violation, "beyond the stack pointer"),
        (_MSP430 + "mov r4, 2(r1); ret", Violation, "writes byte 0 of the stack"),
        (_MSP430 + "mov 2(r1), r15; ret", Violation, "reads byte 0 of the stack"),
        (_MSP430 + "dec r1; inc r1; ret", Violation, "not aligned"),
        (_MSP430 + "add #4, r1; sub #4, r1; ret", Violation, "leaves its own frame"),
        # An interrupt may overwrite what is not below the stack pointer.
        (_MSP430 + "push r4; incd r1; decd r1; pop r4; ret", Violation, "restore r4"),
        (_MSP430 + "mov @r1, r15; br r15", Violation, "stack pointer changed"),
        (_MSP430 + "incd 0(r1); ret", Violation, "neither its caller's"),
        (_MSP430 + "br #0x100", Violation, "no instruction"),
        (_MSP430 + "bis #0x10, r2; ret", Unsupported, "low-power"),
        (_MSP430 + "push r1; pop r15; ret", Unsupported, "unsafe"),
    ],
    "dspic": [
        (_PIC + "return", None, ""),
        (_PIC + "mov w0, [w15]; return", Violation, "beyond the stack pointer"),
        (_PIC + "mov w0, [w15-6]; return", Violation, "writes byte -2 of the stack"),
        (_PIC + "clr w14; return", Violation, "restore w14"),
        (_PIC + "clr w0; mov w0, 0x44; return", Violation, "restore CORCON"),
        (_PIC + "mpy w4*w5, a; return", Unsupported, "the DSP's mode"),
        (_PIC + "mov w1, w8; nop; clr a, [w8], w4; return", Unsupported, "X memory"),
        (_PIC + "mov #0x2000, w8; nop; clr a, [w8], w4; return", Violation, "outside X memory"),
    ],
}


def _built(target, folder, codes):
    """Returns a function that gives the claims of the nth piece of code."""
    text = "; ".join(f".global case_{n}; case_{n}:; {code}" for n, code in enumerate(codes))
    setup = ready(target, code=probe_for(target, folder, text))
    program = setup.build(probe_operation(4))
    return lambda n, contract=COPY, **more: claims(
        setup.part.family, program, contract, f"case_{n}", **more
    )


def _seems_true(claim):
    rng = random.Random(0)
    return claim.holds_for({x: rng.randint(0, x.high) for x in claim.circuit.inputs})


@pytest.mark.parametrize("target", CASES)
def test_each_side_condition(target, tmp_path):
    claims_of = _built(target, tmp_path, [code for code, _, _ in CASES[target]])
    for n, (code, stop, reason) in enumerate(CASES[target]):
        if stop is None:
            (claim,) = claims_of(n)
            assert _seems_true(claim), code
            continue
        with pytest.raises(stop, match=reason) as caught:
            claims_of(n)
        assert caught.value.address, code


def test_what_only_the_claims_show(tmp_path):
    codes = [
        "clr 2(r12); " + _MSP430 + "ret",
        "mov @r13, 0(r12); ret",
        "mov @r13, r15; addc #0, r15; mov r15, 0(r12); mov 2(r13), 2(r12); ret",
        "1: jmp 1b",
    ]
    claims_of = _built("msp430x32", tmp_path, codes)
    apart, in_place = claims_of(0)
    assert (_seems_true(apart), _seems_true(in_place), in_place.overlap) == (True, False, ("a",))
    assert len(claims_of(0, replace(COPY, may_overlap=()))) == 1
    assert not _seems_true(claims_of(1)[0])
    assert "C" in [x.name for x in claims_of(2)[0].circuit.inputs]
    with pytest.raises(Unsupported, match="time ran out"):
        claims_of(3, deadline=0)


@pytest.mark.slow_unless(target="msp430x32", name="fe256_sqr")
@pytest.mark.parametrize("name", ["fe256_sqr", "fe25519_cswap", "fe25519_sub"])
@pytest.mark.parametrize("target", ["avr", "msp430x32", "pic24", "dspic"])
def test_the_claim_of_a_library_kernel_is_true_of_a_random_input(target, name):
    (claim,) = library_claims(ready(target), OPERATIONS.find(name))
    assert _seems_true(claim)
    assert claim.factor == (2**256 if name == "fe256_sqr" else 1)
