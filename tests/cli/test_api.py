import pickle

import pytest

import saltpan
from saltpan.engines import child
from support import RFC, marked, ready

SCALAR = RFC.inputs["scalar"]


@pytest.mark.parametrize("name", [marked("host"), "msp430x32"])
def test_call_and_rejection(name):
    ready(name)
    with saltpan.open_target(name, profile="fast") as target:
        assert (target.call("x25519", **RFC.inputs),) == RFC.stated
        assert target.call("x25519_base", scalar=bytearray(SCALAR)) == saltpan.spec.x25519_base(
            SCALAR
        )
        with pytest.raises(saltpan.Rejected):
            target.call("x25519", scalar=SCALAR, point=bytes(32))
        assert target.measure("x25519", scalar=SCALAR, point=bytes(32)).output is None


def test_a_simulator_that_was_stopped_between_calls_is_no_crash():
    with saltpan.open_target("host") as target:
        first = target.call("x25519", **RFC.inputs)
        child.kill_all()
        for process in list(child._LIVE):
            process.wait()
        assert target.call("x25519", **RFC.inputs) == first


def test_measure():
    ready("msp430x32")
    with saltpan.open_target("msp430x32") as target:
        simulated = target.measure("x25519", **RFC.inputs)
    with saltpan.open_target("host") as target:
        native = target.measure("x25519", **RFC.inputs)
    assert simulated.cycles > 1_000_000
    assert simulated.stack_bytes > 7 * 32
    assert native == saltpan.Measurement(simulated.output, None, None, None)


def test_the_cycle_limit_is_exact_and_the_target_outlives_a_fault():
    ready("msp430")
    with saltpan.open_target("msp430") as target:
        cycles = target.measure("fe25519_add", a=SCALAR, b=SCALAR).cycles
    with saltpan.open_target("msp430", max_cycles=cycles) as target:
        for _ in range(2):
            with pytest.raises(saltpan.Fault) as caught:
                target.call("fe25519_mul", a=SCALAR, b=SCALAR)
            assert caught.value.kind == "hang"
        assert target.measure("fe25519_add", a=SCALAR, b=SCALAR).cycles == cycles
    with (
        saltpan.open_target("msp430", max_cycles=cycles - 1) as target,
        pytest.raises(saltpan.Fault),
    ):
        target.call("fe25519_add", a=SCALAR, b=SCALAR)


@pytest.mark.parametrize(
    ("operation", "inputs", "error", "message"),
    [
        ("x25519", {"scalar": SCALAR, "point": bytes(33)}, ValueError, "point must be 32 bytes"),
        ("x25519", {"scalar": SCALAR.hex(), "point": SCALAR}, TypeError, "scalar must be bytes"),
        ("x25519", {"scalar": SCALAR}, TypeError, "point is missing"),
        ("x25519_base", {"scalar": SCALAR, "u": SCALAR}, TypeError, "'u' is not one"),
        ("fe25519_cswap", {"a": SCALAR, "b": SCALAR, "swap": b"\2"}, ValueError, "below 2"),
        ("sha512", {"message": "text"}, TypeError, "message must be bytes"),
        ("salsa20_xor", {"key": SCALAR, "nonce": SCALAR, "message": b""}, ValueError, "8 bytes"),
        ("x448", {}, ValueError, "choose from x25519"),
        (None, {}, TypeError, "is a string"),
    ],
)
def test_bad_arguments_are_refused_before_any_c_runs(
    operation, inputs, error, message, monkeypatch
):
    monkeypatch.setattr("saltpan.engines.setup.build", lambda *_: pytest.fail("it was built"))
    with saltpan.open_target("host") as target, pytest.raises(error, match=message):
        target.call(operation, **inputs)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"name": "z80"}, ValueError),
        ({"name": 8}, TypeError),
        ({"name": "avr", "profile": "huge"}, ValueError),
        ({"name": "avr", "engine": "qemu"}, ValueError),
        ({"name": "avr", "max_cycles": 0}, ValueError),
        ({"name": "avr", "max_cycles": "9"}, TypeError),
    ],
)
def test_bad_target(arguments, error):
    with pytest.raises(error, match="must be"):
        saltpan.open_target(**arguments)


def test_a_missing_tool_is_named_with_its_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(saltpan.MissingTool, match=r"avr-gcc is missing.*apt-get install gcc-avr"):
        saltpan.open_target("avr")


def test_every_exception_derives_from_error_and_crosses_processes():
    public = [getattr(saltpan, name) for name in saltpan.__all__]
    errors = [item for item in public if isinstance(item, type) and issubclass(item, Exception)]
    assert len(errors) == 9
    assert all(issubclass(error, saltpan.Error) for error in errors)
    assert str(pickle.loads(pickle.dumps(saltpan.Fault("hang", "why")))) == "hang: why"
    assert pickle.loads(pickle.dumps(saltpan.MessageTooLong("why", 7))).limit == 7
