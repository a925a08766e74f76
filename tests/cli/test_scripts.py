"""`saltpan.check` and `saltpan.bench`, and a bench in which a build fails."""

import dataclasses
import inspect
import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import saltpan
from forked import saltpan_command
from saltpan import _outputs
from saltpan.cli.main import main
from support import ready
from swap_project import KNOWN, LEAK, OP, TARGET, project

BROKEN = 'fe25519_add = "no_such_function(out, a, b)"'
QUICK = {"targets": TARGET, "seed": 1, "cases": 0}


@pytest.mark.parametrize("name", ["check", "bench"])
def test_a_function_has_every_option_of_its_command(name):
    options = {each.opts[-1].lstrip("-").replace("-", "_") for each in main.commands[name].params}
    options = options - {"names", "target"} | {"operations", "targets"}
    assert set(inspect.signature(getattr(saltpan, name)).parameters) == options


def test_a_command_starts_without_the_libraries_that_few_need():
    code = "import saltpan.cli.main, sys; assert not {'cryptography', 'z3'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_importing_saltpan_loads_neither_function():
    code = "import saltpan, sys; assert not {'click', 'saltpan.runner'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"operations": "x2551"}, saltpan.BadUsage, "saltpan has no x2551:"),
        ({"operations": []}, saltpan.BadUsage, "operations is empty"),
        ({"operations": b"x25519"}, TypeError, "must be a string, not bytes"),
        ({"targets": "z80"}, saltpan.BadUsage, "not 'z80'"),
        ({"targets": iter([])}, saltpan.BadUsage, "targets is empty"),
        ({"vectors": []}, saltpan.BadUsage, "vectors is empty"),
        ({"vectors": "absent.json"}, saltpan.BadFile, "absent.json"),
        ({"impl": "absent.toml"}, saltpan.BadFile, "absent.toml"),
        ({"impl": ""}, saltpan.BadUsage, "impl must not be ''"),
        ({"profile": "quick"}, saltpan.BadUsage, "not 'quick'"),
        ({"opt": ["2", "9"]}, saltpan.BadUsage, "not '9'"),
        ({"cc": "no-such-cc"}, saltpan.MissingTool, "no-such-cc is missing"),
        ({"flash": "32K"}, TypeError, "flash must be an int"),
        ({"cases": -1}, saltpan.BadUsage, "cases must be from 0"),
        ({"seed": True}, TypeError, "seed must be an int"),
        ({"strict": "no"}, TypeError, "strict must be True or False"),
        ({"shard": "1/2"}, TypeError, "a pair of ints"),
        ({"shard": (3, 2)}, saltpan.BadUsage, "from 1 to 2"),
        ({"map": "a=b"}, TypeError, "map must be a dict"),
        ({"json": "."}, saltpan.BadUsage, "not a file that can be written"),
        ({"json": "a", "sarif": "a"}, saltpan.BadUsage, "named twice"),
        ({"responses": "log.txt"}, saltpan.BadUsage, "--target has no use"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        saltpan.check(**{"operations": "mul256", "targets": "avr"} | arguments)
    assert not _outputs.reserved()


def test_an_input_is_not_written_over(tmp_path):
    manifest = project(tmp_path)
    with pytest.raises(saltpan.Error, match="would write over"):
        saltpan.bench(impl=manifest, targets=TARGET, json=tmp_path / LEAK[0])


def test_a_devices_answers_are_graded(tmp_path):
    digest = saltpan.spec.sha256(b"a").hex()
    (tmp_path / "v.csv").write_text(f"id,text,expected\none,61,{digest}\n")
    files = {"vectors": tmp_path / "v.csv", "responses": tmp_path / "r.csv"}
    for answer in (digest, digest[::-1]):
        files["responses"].write_text(f"id,output\none,{answer}\n")
        report = saltpan.check("sha256", map={"text": "message"}, sarif=tmp_path / "s", **files)
        [run] = json.loads((tmp_path / "s").read_text())["runs"]
        assert bool(report) is report.passed is (answer == digest) is (not run["results"])
    [finding] = report.findings
    assert (finding.target, finding.kind) == ("device", "wrong-result")
    assert finding.inputs == {"message": b"a"}


@pytest.mark.slow
def test_a_run_that_compares_nothing_is_false():
    ready("pic24")
    report = saltpan.check("sha512", "pic24", cases=0)
    assert (bool(report), report.findings, report.compared) == (False, (), 0)
    assert "nothing was compared" in repr(report)
    assert [entry.op for entry in report.not_run] == ["sha512"]
    with pytest.raises(saltpan.Error, match="nothing was measured"):
        list(saltpan.bench("sha512", "pic24"))


def test_a_failed_build_leaves_the_other_rows(tmp_path, capfd):
    files = {"json": tmp_path / "b.json", "html": tmp_path / "b.html"}
    manifest = project(tmp_path, bottom=BROKEN)
    report = saltpan.bench(targets=TARGET, impl=manifest, **files)
    assert capfd.readouterr() == ("", "")
    assert not report
    assert [row.op for row in report.rows] == [OP]
    assert "no_such_function" in report.build_errors[0]
    assert [entry.op for entry in report.not_run] == ["fe25519_add"]
    for use in (list, len, lambda rows: rows[0]):
        with pytest.raises(saltpan.Error, match=f"the build failed for fe25519_add on {TARGET}"):
            use(report)

    document = json.loads(files["json"].read_text())
    [row], [failed] = document["rows"], document["failed_builds"]
    assert row.items() <= dataclasses.asdict(report.rows[0]).items()
    assert (document["passed"], failed["op"], failed["target"]) == (False, "fe25519_add", TARGET)
    assert "no_such_function" in failed["message"]
    assert "no_such_function" in files["html"].read_text()
    with pytest.raises(saltpan.BadFile, match="a build failed in the run that wrote it"):
        saltpan.bench(targets=TARGET, impl=manifest, baseline=files["json"])


@pytest.mark.slow
def test_a_failed_build_fails_the_command_whatever_the_baseline(tmp_path):
    baseline = tmp_path / "b.json"
    [row] = saltpan.bench(targets=TARGET, impl=project(tmp_path), json=baseline)
    manifest = project(tmp_path, bottom=BROKEN)
    done = saltpan_command("bench", "-t", TARGET, "--impl", manifest, "--baseline", baseline)
    assert (done.returncode, "Passed" in done.stdout) == (2, False)
    assert f" {row.cycles:,} " in done.stdout
    assert f"FAILED: the build failed for fe25519_add on {TARGET}." in done.stdout
    assert "no_such_function" in done.stderr


@pytest.mark.slow
def test_a_bench_with_a_finding_or_a_worse_figure_is_false(tmp_path):
    report = saltpan.bench(targets=TARGET, impl=project(tmp_path, "WRONG"))
    assert (bool(report), report.rows, report.findings[0].kind) == (False, (), "wrong-result")
    assert saltpan.bench(targets=TARGET, impl=project(tmp_path), json=tmp_path / "b.json")
    slower = project(tmp_path, "LEAKS")
    report = saltpan.bench(targets=TARGET, impl=slower, baseline=tmp_path / "b.json")
    assert not report
    assert "cycles from" in report.changes["Worse"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "bottom", "status"),
    [("", "", 0), ("LEAKS", "", 1), ("LEAKS", KNOWN, 0), ("", KNOWN, 1)],
    ids=["sound", "leaks", "known", "gone"],
)
def test_the_function_and_the_command_agree(fault, bottom, status, tmp_path):
    manifest, ours, theirs = project(tmp_path, fault, bottom), tmp_path / "a", tmp_path / "b"
    report = saltpan.check(impl=manifest, json=ours, **QUICK)
    options = ("-t", TARGET, "--seed", 1, "--cases", 0, "--json", theirs)
    done = saltpan_command("check", "--impl", manifest, *options)
    assert (done.returncode, bool(report)) == (status, status == 0)
    assert report.summary.splitlines()[0] in done.stdout
    assert ours.read_text() == theirs.read_text()
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.slow
def test_a_second_call_sees_an_edit_and_nothing_is_left_behind(tmp_path, monkeypatch, capfd):
    def state():
        handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
        return handlers, hash(frozenset(os.environ.items())), _outputs.reserved(), os.listdir()

    manifest = project(tmp_path, "LEAKS")
    monkeypatch.chdir(tmp_path)
    before = state()
    assert not saltpan.check(OP.upper(), TARGET.upper(), impl=manifest, cases=2)
    header = tmp_path / LEAK[0]
    header.write_text(header.read_text().replace("table[index]", "table[0 * index]"))
    assert saltpan.check(OP, TARGET, impl=manifest, cases=2)
    assert state() == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
def test_two_threads_get_their_own_verdicts(tmp_path):
    def run(fault):
        manifest = project(tmp_path / fault, fault)
        return saltpan.check(impl=manifest, json=manifest.with_name("r.json"), **QUICK)

    with ThreadPoolExecutor(2) as threads:
        assert list(map(bool, threads.map(run, ["SOUND", "LEAKS"]))) == [True, False]


@pytest.mark.slow
def test_a_script_needs_no_guard(tmp_path):
    ready(TARGET)
    (tmp_path / "script.py").write_text(
        "import concurrent.futures, saltpan\n"
        "print('started')\n"
        f"arguments = 'mul256', {TARGET!r}\n"
        "[row] = saltpan.bench(*arguments)\n"
        "in_thread = concurrent.futures.ThreadPoolExecutor().submit(saltpan.bench, *arguments)\n"
        "assert list(in_thread.result()) == [row]\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\n", "")
