"""One suite for the C and the assembly, on every target and in every profile."""

from dataclasses import replace

import pytest

from saltpan import spec, vectors
from saltpan.catalog import OPERATIONS
from saltpan.catalog.arbitrary import arbitrary_inputs, shuffled
from saltpan.catalog.record import Case, result_of
from saltpan.catalog.strategies import draw
from saltpan.checks.results import check_results
from saltpan.checks.timing import check_timing
from saltpan.engines.base import Options
from saltpan.targets.implementation import LIBRARY
from saltpan.targets.mailbox import Placement
from saltpan.targets.session import Session
from support import CHIPS, EVERY_ENGINE, RFC, marked, ready

X25519 = OPERATIONS["x25519"]
KERNELS = [name for name, record in OPERATIONS.items() if record.kernel]
PUBLIC = [name for name in OPERATIONS if name not in KERNELS]
TUNED = [*((target, "fast") for target in CHIPS), ("avr", "small"), ("avr-328p", "small")]
PORTABLE = [(target, "portable") for target in ("avr", "cortex-m0", "msp430", "msp430x32")]
HOST = [marked("host", "fast")]


def assert_right(session, operation, cases):
    tally = check_results(session, operation, cases)
    assert not tally.findings
    assert tally.compared == len(cases) > 0


@pytest.mark.parametrize(("target", "profile"), HOST + TUNED + PORTABLE)
@pytest.mark.parametrize("name", KERNELS)
def test_kernel_is_right_and_takes_one_path(target, profile, name):
    operation = OPERATIONS[name]
    cases = [case.inputs for case in operation.corner_cases()]
    cases += [arbitrary_inputs(operation, str(index)) for index in range(100)]
    paths = set()
    # Under interrupts, so that a kernel must also keep off the free stack and guard the multiplier.
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        for inputs in cases:
            outcome = session.run(operation, inputs)
            assert operation.same(outcome.output, operation.specification(**inputs)), inputs
            paths.add((outcome.cycles, outcome.trace))
    assert len(paths) == 1


@pytest.mark.parametrize(("target", "profile"), HOST + TUNED + PORTABLE)
def test_kernel_output_may_be_an_input(target, profile):
    with Session(ready(target, profile)) as session:
        for operation in (OPERATIONS[name] for name in KERNELS):
            inputs = arbitrary_inputs(operation, "overlap")
            for overlap in operation.may_overlap:
                outcome = session.run(operation, inputs, Placement(overlap=overlap))
                assert operation.same(outcome.output, operation.specification(**inputs))


@pytest.mark.parametrize(("target", "engine"), EVERY_ENGINE)
@pytest.mark.parametrize("name", PUBLIC)
def test_known_answers(target, engine, name):
    with Session(ready(target, engine=engine)) as session:
        assert_right(session, OPERATIONS[name], vectors.known_answers()[name])


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
def test_x25519_under_interrupts_takes_one_path_for_corner_cases(target, profile):
    """The points differ too, and one is rejected."""
    corners = X25519.corner_cases()
    cases = [RFC, corners[0], *shuffled(corners, target)[: 1 if profile == "portable" else 6]]
    paths = set()
    with Session(ready(target, profile), Options(interrupts=True)) as session:
        for case in cases:
            outcome = session.run(X25519, case.inputs)
            assert outcome.output == result_of(spec.x25519, case.inputs), case
            paths.add((outcome.cycles, outcome.trace))
    assert len(paths) == 1


@pytest.mark.parametrize(("target", "profile"), TUNED)
def test_public_key_takes_one_path(target, profile):
    with Session(ready(target, profile)) as session:
        tally = check_timing(session, OPERATIONS["x25519_base"], 3, "seed")
    assert (tally.compared, tally.findings) == (3, [])


@pytest.mark.parametrize("target", [marked("host"), "avr-328p", "cortex-m0", "msp430x32"])
@pytest.mark.parametrize(
    "placement", [Placement(1), Placement(2, "scalar"), Placement(3, "point")], ids=str
)
def test_buffers_may_be_unaligned_and_shared(target, placement):
    with Session(ready(target)) as session:
        assert (session.run(X25519, RFC.inputs, placement).output,) == RFC.stated
        scalar = RFC.inputs["scalar"]
        in_place = replace(placement, overlap="scalar")
        public = session.run(OPERATIONS["x25519_base"], {"scalar": scalar}, in_place)
        assert public.output == spec.x25519_base(scalar)


def stack_depends_on_the_secret(setup, name):
    operation, left = OPERATIONS[name], set()
    with Session(setup) as session:
        for label in "ab":
            session.run(operation, arbitrary_inputs(operation, label))
            left.add(session.engine(operation).stack_left_behind())
    return len(left) > 1


@pytest.mark.parametrize(("target", "profile"), TUNED + PORTABLE)
@pytest.mark.parametrize("name", PUBLIC)
def test_no_secret_stays_on_the_stack(target, profile, name):
    assert not stack_depends_on_the_secret(ready(target, profile), name)


def test_a_short_wipe_would_be_seen():
    code = replace(LIBRARY, flags=("-DSALTPAN_WIPE_BYTES=64",))
    assert stack_depends_on_the_secret(ready("msp430", code=code), "x25519")


@pytest.mark.parametrize("target", [name for name in CHIPS if name.startswith("msp430")])
def test_opting_out_of_the_multiplier_guard_is_faster_and_unsafe(target):
    operation = OPERATIONS["fe25519_mul"]
    inputs = arbitrary_inputs(operation, "guard")
    expected = operation.specification(**inputs)
    unguarded = ready(target, code=replace(LIBRARY, flags=("-DSALTPAN_MSP430_NO_GUARD",)))
    with Session(ready(target)) as guarded, Session(unguarded) as quiet:
        outcome = quiet.run(operation, inputs)
        assert operation.same(outcome.output, expected)
        assert outcome.cycles < guarded.run(operation, inputs).cycles
    with Session(unguarded, Options(interrupts=True)) as interrupted:
        assert check_results(interrupted, operation, [Case("guard", inputs)]).findings


@pytest.mark.host
@pytest.mark.parametrize("limb_bits", [16, 32])
@pytest.mark.parametrize("name", OPERATIONS)
def test_host_with_either_limb_size(limb_bits, name):
    operation = OPERATIONS[name]
    code = replace(LIBRARY, flags=(f"-DSALTPAN_LIMB_BITS={limb_bits}",))
    random = [Case("random", inputs) for inputs in draw(operation.strategy(), 50, "limbs")]
    with Session(ready("host", code=code)) as session:
        assert_right(session, operation, [*operation.corner_cases(), *random])


@pytest.mark.host
def test_a_thousand_iterations():
    """RFC 7748, section 5.2."""
    k = u = (9).to_bytes(32, "little")
    with Session(ready("host")) as session:
        for _ in range(1000):
            k, u = session.run(X25519, {"scalar": k, "point": u}).output, k
    assert k.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"
