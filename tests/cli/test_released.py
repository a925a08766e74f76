"""What users of the first release wrote or stored still works; see tests/released."""

import json
import re
import runpy
import shlex
import shutil

import pytest

import saltpan
from exports import export, run
from forked import saltpan_command
from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.manifest import read_manifest
from saltpan.vectors.reading import read_file
from support import ROOT, need_every_tool, ready
from vector_files import command

VECTORS, MANIFESTS, REPORTS, EXAMPLES = (
    ROOT / "tests" / "released" / name for name in ("vectors", "manifests", "reports", "examples")
)
# The number of cases in each file that can be read.
CASES = {
    **{f"x25519.{suffix}": 3 for suffix in ("json", "wycheproof.json", "rsp", "csv")},
    **{f"secretbox_open.{suffix}": 4 for suffix in ("json", "wycheproof.json", "rsp", "csv")},
    **{f"{op}.wycheproof.json": 2 for op in ("p256_ecdh", "ed25519_verify", "poly1305")},
    "secretbox.wycheproof.json": 2,
    "poly1305-traced.json": 1,
    "poly1305-traced.rsp": 1,
    "every-operation.json": 82,
}


def examples(suffix):
    return sorted(path.name for path in EXAMPLES.glob(f"*-[0-9].{suffix}"))


def load(path):
    return json.loads(path.read_text())


def assert_has_keys_of(old, new, where="the report"):
    """Later versions may add keys to a report, but may not drop any."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for key in old:
            assert_has_keys_of(old[key], new[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert bool(old) == bool(new), where
        if old:
            assert_has_keys_of(old[0], new[0], where)


@pytest.mark.parametrize("name", CASES)
def test_a_vector_file_is_read_whole_and_confirmed(name):
    reading = read_file(VECTORS / name, OPERATIONS)
    assert (len(reading.vectors), reading.skipped, reading.unused_fields) == (CASES[name], {}, [])
    # Converting fails if the specification disagrees with a case.
    done = command("vectors", "--from", VECTORS / name, "--format", "json")
    assert done.exit_code == 0, done.output
    assert len(json.loads(done.stdout)["cases"]) == CASES[name]


def test_the_library_passes_the_vector_files(tmp_path):
    names = [name for name in CASES if name != "every-operation.json"]
    options = [word for name in names for word in ("--vectors", VECTORS / name)]
    done = saltpan_command("check", "-t", "host", *options, "--json", "r.json", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    results = load(tmp_path / "r.json")["results"]
    compared = sum(sum(result["compared"].values()) for result in results)
    assert compared == sum(CASES[name] for name in names)


@pytest.mark.parametrize("op", ["x25519", "secretbox_open"])
def test_a_test_bench_gets_the_same_memh_words(op):
    def words(text):
        return re.findall(r"(?m)^[0-9a-f]+$", text)

    done = command("vectors", "--from", VECTORS / f"{op}.json", "--format", "memh")
    assert words(done.stdout) == words((VECTORS / f"{op}.memh").read_text()) != []


def test_a_devices_answers_are_graded_as_before(tmp_path):
    files = ["--vectors", VECTORS / "x25519.csv", "--responses", VECTORS / "x25519-responses.txt"]
    done = command("check", *files, "--json", tmp_path / "r.json")
    assert done.exit_code == 0, done.output
    assert load(REPORTS / "responses.json").items() <= load(tmp_path / "r.json").items()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A folder with today's export, and its objects for the host."""
    folder = tmp_path_factory.mktemp("library")
    export(folder, "-t", "avr")
    run("cc", "-c", "saltpan.c", cwd=folder)
    return folder


def run_c_program(source, library, folder):
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{library}", f"-I{VECTORS}"]
    run("cc", *flags, source, library / "saltpan.o", cwd=folder)
    run(folder / "a.out")


@pytest.mark.parametrize("op", ["x25519", "secretbox_open"])
def test_the_library_passes_a_c_headers_self_test(op, library, tmp_path):
    (tmp_path / "main.c").write_text(
        f'#include "saltpan.h"\n#include "{op}.h"\n'
        f"int main(void) {{ return saltpan_self_test_{op}(saltpan_under_test_{op}) != 0; }}\n"
    )
    run_c_program("main.c", library, tmp_path)


@pytest.mark.parametrize("name", examples("c"))
def test_a_c_example(name, library, tmp_path):
    run_c_program(EXAMPLES / name, library, tmp_path)


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(MANIFESTS, tmp_path / "project")


@pytest.mark.parametrize("name", ["build", "known", "cxx", "pic"])
def test_a_manifest_gets_the_same_verdict_and_report(name, project):
    old = load(REPORTS / f"check-{name}.json")
    options = ["--impl", f"{name}.toml", "--cases", 2, "--seed", 1, "--json", "r.json"]
    for result in old["results"]:
        ready(result["target"])
        options += ["-t", result["target"]]
    done = saltpan_command("check", *options, cwd=project)
    assert done.returncode == 0, done.stdout + done.stderr

    def verdict(report):
        ran = [(row["target"], row["engine"], row["op"]) for row in report["results"]]
        return report["passed"], ran, [(row["kind"], row["reason"]) for row in report["known"]]

    new = load(project / "r.json")
    assert verdict(new) == verdict(old)
    assert_has_keys_of(old, new)
    for before, after in zip(old["results"], new["results"], strict=True):
        assert all(after["compared"][kind] >= count for kind, count in before["compared"].items())


def test_a_manifest_that_calls_the_c_api(project):
    ready("avr")
    export(project / "crypto", "-t", "avr")
    with saltpan.open_target("avr", impl=project / "library.toml") as chip:
        assert len(chip.operations) == 5
        for name in chip.operations:
            chip.assert_agrees(name, **arbitrary_inputs(OPERATIONS[name], "released"))


@pytest.mark.parametrize("name", examples("toml"))
def test_a_manifest_example(name, tmp_path):
    shutil.copy(EXAMPLES / name, tmp_path)
    for source in ("mine.c", "mul_avr.S"):
        (tmp_path / source).touch()
    assert read_manifest(tmp_path / name, OPERATIONS).operations


def test_a_baseline_of_a_users_code_is_met_exactly(project):
    need_every_tool()
    baseline = REPORTS / "bench-build.json"
    options = ["--impl", "build.toml", "--profile-functions", "--json", "r.json"]
    done = saltpan_command("bench", *options, "--baseline", baseline, cwd=project)
    assert done.returncode == 0, done.stdout + done.stderr
    old, new = load(baseline), load(project / "r.json")
    assert_has_keys_of(old, new)
    assert len(old["rows"]) == 2
    for before, after in zip(old["rows"], new["rows"], strict=True):
        assert before.items() <= after.items()


def test_a_baseline_of_the_library_is_compared_row_by_row(tmp_path):
    need_every_tool()
    baseline = REPORTS / "bench-library.json"
    options = ["sha512", "poly1305", "x25519", "-t", "avr", "-t", "cortex-m0", "--json", "r.json"]
    done = saltpan_command("bench", *options, "--baseline", baseline, cwd=tmp_path)
    assert "6 row(s) compared" in done.stdout, done.stdout + done.stderr
    # The changelog tells users that a few figures grew, and to make a new baseline.
    worse = re.findall(r"(?m)^  (.*) from .*\(\+", done.stdout)
    assert set(worse) == {
        "x25519 on avr (fast): stack_bytes",
        "x25519 on cortex-m0 (fast): flash_bytes",
    }
    assert done.returncode == 1
    assert_has_keys_of(load(baseline), load(tmp_path / "r.json"))


@pytest.mark.parametrize("name", [name for name in examples("py") if "pytest" not in name])
def test_a_python_example(name):
    need_every_tool()
    assert "assert" in (EXAMPLES / name).read_text()
    runpy.run_path(str(EXAMPLES / name))


def test_the_pytest_example(pytester):
    pytester.makepyfile((EXAMPLES / "pytest-1.py").read_text())
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize("name", examples("txt"))
@pytest.mark.slow_unless(
    name=["commands-3.txt", "export-2.txt", "vector-files-2.txt", "vectors-2.txt"]
)
def test_a_command_example(name, tmp_path):
    """Each command must succeed, and print the lines that are shown after it."""
    need_every_tool()
    for users_file in ("main.c", "mine.c"):
        shutil.copy(EXAMPLES / users_file, tmp_path)
    entries = re.split(r"(?m)^\$ ", (EXAMPLES / name).read_text().replace("\\\n", ""))[1:]
    assert entries
    for line, *shown in map(str.splitlines, entries):
        program, *arguments = shlex.split(line)
        if program == "saltpan":
            done = saltpan_command(*arguments, cwd=tmp_path)
            assert done.returncode == 0, done.stdout + done.stderr
            assert set(shown) <= set(done.stdout.splitlines())
        else:
            run("sh", "-c", line, cwd=tmp_path)
