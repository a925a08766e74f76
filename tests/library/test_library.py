"""One suite for the C and the assembly, on every target and in every profile."""

import functools
import itertools
from collections import defaultdict
from dataclasses import replace

import pytest

from saltpan import spec, vectors
from saltpan.catalog import KERNELS, NACL, OPERATIONS, PUBLIC, SIZED_KERNELS
from saltpan.catalog.common.arbitrary import arbitrary_inputs, shuffled
from saltpan.catalog.common.strategies import draw, for_operation
from saltpan.checks.results import check_results
from saltpan.checks.timing import check_timing
from saltpan.engines.base import Options
from saltpan.engines.session import Session
from saltpan.model.conditions import Conditions
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Case, result_of
from saltpan.model.signature import SHORT_MESSAGE
from support import (
    CHIPS,
    EMULATED,
    EVERY_ENGINE,
    RFC,
    TUNED,
    assert_right,
    marked,
    ready,
    stack_depends_on_the_secret,
)

X25519 = OPERATIONS["x25519"]
PORTABLE = [(name, "portable") for name in ("avr", "cortex-m0", "msp430", "msp430x32", "riscv32")]
PORTABLE += [(target, "fast") for target in EMULATED]
# Box is X25519 and secretbox, which have their own turns on every build.
WITH_SECRETS = [name for name in NACL if name not in ("box", "box_open", "ed25519_verify")]
SYMMETRIC_WITH_MESSAGE = [
    name
    for name in WITH_SECRETS
    if OPERATIONS[name].signature.main_length and not OPERATIONS[name].slow
]
HOST = [marked("host", "fast"), marked("host", "small")]

# The other curves' kernels hardly vary with the profile, nor in portable C with the size.
ASSEMBLY = [(target, "fast") for target in CHIPS if target != "avr-328p"]
SAMPLE = ["fe160_mul", "fe256_sub", "fe41417_mul"]
# Slow in portable C, where the host runs all their cases, with limbs of both sizes.
COMPOSED = ["fe25519_gcd", "x25519_step", "ge25519_double", "ge25519_add"]
COMPOSED += ["invert256", "p256_double", "p256_add"]
# Each stands for its `public` or `base` too.
EXCHANGES = [
    name for name in PUBLIC if name not in NACL and "point" in OPERATIONS[name].call.arguments
]
# With the fast profile, these run each file of assembly but the small profile's of AVR, and the
# Cortex-M3's, of which the fast tier tests only the kernels themselves.
WITH_ASSEMBLY = [target for target, _ in ASSEMBLY if target != "cortex-m3"]
# Except on the Cortex-M4, P-256's group law is the same C as on the host.
WITH_OWN_CODE = [name for name in KERNELS if name not in ("p256_double", "p256_add")]


def kernels_for(target, profile):
    whole = (target, profile) in (("host", "fast"), *ASSEMBLY)
    sample = SAMPLE if (target, profile) in PORTABLE else []
    fields = SIZED_KERNELS if whole else sample
    return [name for name in KERNELS if name in fields or name not in SIZED_KERNELS]


@pytest.mark.parametrize(
    ("target", "profile", "name"),
    [
        marked(*build, name)
        for build in (("host", "fast"), ("host", "small"), *TUNED, *PORTABLE)
        for name in kernels_for(*build)
    ],
)
@pytest.mark.slow_unless(target=[*WITH_ASSEMBLY, "cortex-m3"], profile="fast", name=WITH_OWN_CODE)
@pytest.mark.slow_unless(target="avr", profile="small", name=WITH_OWN_CODE)
@pytest.mark.slow_unless(target=["host", "cortex-m4"], profile="fast")
def test_kernel_is_right_and_takes_one_path(target, profile, name):
    operation = OPERATIONS[name]
    cases = [case.inputs for case in operation.corner_cases()]
    cases += [arbitrary_inputs(operation, str(index)) for index in range(30)]
    if (target, profile) in PORTABLE and name in COMPOSED:
        cases = cases[::5]
    paths = defaultdict(set)
    # Under interrupts, so that a kernel must also keep off the free stack and guard the multiplier.
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        for inputs in cases:
            outcome = session.run(operation, inputs)
            assert operation.same(outcome.output, result_of(operation.specification, inputs)), (
                inputs
            )
            public = tuple(inputs[item.name] for item in operation.inputs if not item.secret)
            paths[public].add((outcome.cycles, outcome.trace))
    assert {len(alike) for alike in paths.values()} == {1}


@pytest.mark.parametrize(("target", "profile"), HOST + TUNED + PORTABLE)
@pytest.mark.slow_unless(target=WITH_ASSEMBLY, profile="fast")
@pytest.mark.slow_unless(target="avr", profile="small")
@pytest.mark.slow_unless(target="host", profile="fast")
def test_kernel_output_may_be_an_input(target, profile):
    compared = 0
    with Session(ready(target, profile)) as session:
        for operation in (OPERATIONS[name] for name in kernels_for(target, profile)):
            inputs = arbitrary_inputs(operation, "overlap")
            for overlap in operation.may_overlap:
                outcome = session.run(operation, inputs, Conditions(overlap=overlap))
                assert operation.same(outcome.output, operation.specification(**inputs))
                compared += 1
    assert compared > 0


@pytest.mark.parametrize(("target", "engine"), EVERY_ENGINE)
@pytest.mark.parametrize("name", NACL)
@pytest.mark.slow_unless(name=["x25519", "secretbox", "sha512"])
@pytest.mark.slow_unless(target="host")
def test_every_engine_runs_every_operation(target, engine, name):
    operation = OPERATIONS[name]
    known = vectors.known_answers(OPERATIONS).get(name, [])
    cases = [case for case in known if sum(map(len, case.inputs.values())) < 500]
    cases = [Case("arbitrary", arbitrary_inputs(operation, engine)), *cases]
    with Session(ready(target, engine=engine)) as session:
        assert_right(session, operation, cases[:2] if operation.slow else cases)


@pytest.mark.parametrize(
    ("target", "engine"),
    [
        ("avr-328p", None),
        ("cortex-m0", "qemu"),
        ("msp430", "mspdebug"),
        ("riscv32", "qemu"),
        *((t, None) for t in EMULATED),
    ],
)
@pytest.mark.parametrize("name", EXCHANGES)
@pytest.mark.slow_unless(name="secp160r1_ecdh")
def test_the_other_curves_where_no_figure_is_measured(target, engine, name):
    operation = OPERATIONS[name]
    with Session(ready(target, engine=engine)) as session:
        assert_right(session, operation, [Case("arbitrary", arbitrary_inputs(operation, target))])


@pytest.mark.parametrize(
    ("target", "profile", "name"),
    [
        *((*build, name) for build in ASSEMBLY for name in EXCHANGES),
        *((*build, "secp160r1_public") for build in PORTABLE),
        *((target, "fast", "x41417_base") for target in EMULATED),
    ],
)
@pytest.mark.slow_unless(profile="fast", name="secp160r1_ecdh")
@pytest.mark.slow_unless(target="msp430x32", profile="fast")
def test_the_other_curves_take_one_path_and_leave_no_secret(target, profile, name):
    """The first scalar is the least, and the first blind 0."""
    with Session(ready(target, profile)) as session:
        tally = check_timing(session, OPERATIONS[name], 2, "seed")
    assert (tally.compared, tally.findings) == (2, [])


@pytest.mark.parametrize("target", ["avr", "cortex-m0", "msp430"])
def test_weierstrass_corner_cases_under_interrupts_take_one_path(target):
    """The points differ too, and a scalar is rejected. Only an invalid point ends early."""
    operation = OPERATIONS["secp160r1_ecdh"]
    by_id = {case.id: case for case in operation.corner_cases()}
    paths = set()
    with Session(ready(target), Options(interrupts=True)) as session:
        for name in (
            "scalar-minus-one-1",
            "scalar-range-2",
            "x-zero-5",
            "result-zero-1",
            "blind-2",
        ):
            outcome = session.run(operation, by_id[name].inputs)
            assert outcome.output == result_of(operation.specification, by_id[name].inputs), name
            paths.add((outcome.cycles, outcome.trace))
    assert len(paths) == 1


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
@pytest.mark.parametrize("name", [name for name in PUBLIC if not OPERATIONS[name].slow])
@pytest.mark.slow_unless(target=WITH_ASSEMBLY, profile="fast")
def test_symmetric_corner_cases_under_interrupts(target, profile, name):
    cases = shuffled(OPERATIONS[name].corner_cases(), target)
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        assert_right(session, OPERATIONS[name], cases[:8] if profile == "portable" else cases)


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
@pytest.mark.slow_unless(target=WITH_ASSEMBLY, profile="fast")
def test_verifying_under_interrupts(target, profile):
    operation = OPERATIONS["ed25519_verify"]
    by_id = {case.id: case for case in operation.corner_cases()}
    cases = [by_id["mixed-valid-3"], by_id["range-1"], by_id["small-key-2"], by_id["small-r-2"]]
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        assert_right(session, operation, cases[:3] if profile == "portable" else cases)


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
@pytest.mark.slow_unless(target=WITH_ASSEMBLY, profile="fast")
def test_x25519_under_interrupts_takes_one_path_for_corner_cases(target, profile):
    """The points differ too, and one is rejected."""
    corners = X25519.corner_cases()
    cases = [RFC, corners[0], *shuffled(corners, target)[: 1 if profile == "portable" else 3]]
    paths = set()
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        for case in cases:
            outcome = session.run(X25519, case.inputs)
            assert outcome.output == result_of(spec.x25519, case.inputs), case
            paths.add((outcome.cycles, outcome.trace))
    assert len(paths) == 1


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
@pytest.mark.parametrize("name", WITH_SECRETS)
@pytest.mark.slow_unless(target=WITH_ASSEMBLY, profile="fast")
@pytest.mark.slow_unless(target="avr", profile="small")
@pytest.mark.slow_unless(target=EMULATED, name=["poly1305", "secretbox_open"])
@pytest.mark.slow_unless(target="msp430x32", profile="portable", name=["poly1305", "x25519_base"])
def test_one_path_and_no_secret_left_under_interrupts(target, profile, name):
    """The timing check also compares the stack and the registers after each secret."""
    operation = OPERATIONS[name]
    count = 2 if operation.slow else 4
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        tally = check_timing(session, operation, count, "seed")
    assert (tally.compared, tally.findings) == (count * (1 + operation.detects_forgery), [])


@pytest.mark.parametrize(
    ("target", "name"),
    [
        *(marked("host", name) for name in PUBLIC),
        *itertools.product(["avr-328p", "cortex-m0", "msp430x32", "mips"], NACL),
        *itertools.product(["cortex-m3", "cortex-m4"], NACL),
        *itertools.product(["cortex-m0", "msp430x32"], ["secp160r1_ecdh", "x25519_blinded"]),
        ("msp430x32", "x41417"),
    ],
)
@pytest.mark.slow_unless(target=["host", "cortex-m0", "msp430x32"])
def test_buffers_may_be_unaligned_and_shared(target, name):
    operation = OPERATIONS[name]
    inputs = arbitrary_inputs(operation, "placed", min(SHORT_MESSAGE, operation.bench_bytes))
    expected, overlaps = operation.specification(**inputs), [None, *operation.may_overlap]
    placements = [Conditions((k,), overlap) for k in range(4) for overlap in overlaps]
    if operation.slow and target != "host":
        placements = map(Conditions, [(1,), (2,), (3,)], itertools.cycle(reversed(overlaps)))
    with Session(ready(target)) as session:
        for placement in placements:
            assert session.run(operation, inputs, placement).output == expected, placement


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
@pytest.mark.parametrize("name", SYMMETRIC_WITH_MESSAGE)
@pytest.mark.slow_unless(target=WITH_ASSEMBLY, profile="fast")
def test_no_secret_stays_on_the_stack_at_other_lengths(target, profile, name):
    """test_one_path_and_no_secret_left_under_interrupts has the usual length."""
    for length in (1, 128):
        assert not stack_depends_on_the_secret(ready(target, profile), OPERATIONS[name], length)


@pytest.mark.parametrize("target", ["avr-328p", "cortex-m0", "msp430x32"])
@pytest.mark.parametrize("name", ["box", "box_open"])
@pytest.mark.slow_unless(target="msp430x32")
def test_box_takes_one_path_and_leaves_no_secret(target, name):
    with Session(ready(target)) as session:
        tally = check_timing(session, OPERATIONS[name], 2, "seed")
    assert (tally.compared, tally.findings) == (4 if name == "box_open" else 2, [])


@pytest.mark.parametrize("target", [name for name in CHIPS if name.startswith("msp430")])
@pytest.mark.parametrize("name", ["fe25519_mul", "fe256_mul", "invert256"])
@pytest.mark.slow_unless(target="msp430x16", name=["fe25519_mul", "fe256_mul"])
def test_opting_out_of_the_multiplier_guard_is_faster_and_unsafe(target, name):
    operation = OPERATIONS[name]
    inputs = arbitrary_inputs(operation, "guard")
    expected = operation.specification(**inputs)
    unguarded = ready(target, code=replace(LIBRARY, flags=("-DSALTPAN_MSP430_NO_GUARD",)))
    with Session(ready(target)) as guarded, Session(unguarded) as quiet:
        outcome = quiet.run(operation, inputs)
        assert operation.same(outcome.output, expected)
        assert outcome.cycles < guarded.run(operation, inputs).cycles
    with Session(unguarded, Options(interrupts=True)) as interrupted:
        assert check_results(interrupted, operation, [Case("guard", inputs)]).findings


@functools.cache
def random_cases(name):
    return [Case("random", inputs) for inputs in draw(for_operation(OPERATIONS[name]), 50, "limbs")]


LIMBS = [(16, "small"), (16, "fast"), (32, "fast")]


@pytest.mark.host
@pytest.mark.parametrize(
    ("limb_bits", "profile", "name"),
    [
        *((*build, name) for build in LIMBS for name in (*NACL, *kernels_for("host", "small"))),
        # `saltpan check` on the host gives these random cases.
        *((bits, "fast", name) for bits in (16, 32) for name in (*EXCHANGES, *SAMPLE)),
    ],
)
@pytest.mark.slow_unless(
    limb_bits=16, profile="fast", name=["x25519_base", "poly1305", "sha512", "fe25519_mul"]
)
def test_host_with_either_limb_size(limb_bits, profile, name):
    operation = OPERATIONS[name]
    code = replace(LIBRARY, flags=(f"-DSALTPAN_LIMB_BITS={limb_bits}",))
    with Session(ready("host", profile, code=code)) as session:
        random = [] if name in (*EXCHANGES, *SAMPLE) else random_cases(name)
        assert_right(session, operation, [*operation.corner_cases(), *random])


@pytest.mark.host
def test_a_thousand_iterations():
    """RFC 7748, section 5.2."""
    k = u = (9).to_bytes(32, "little")
    with Session(ready("host")) as session:
        for _ in range(1000):
            k, u = session.run(X25519, {"scalar": k, "point": u}).output, k
    assert k.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"
