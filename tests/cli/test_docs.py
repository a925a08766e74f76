"""The README and the docs are true: examples run as shown, and links and paths lead somewhere.

A page's `console` blocks run in order, in one folder. A block with `title="NAME"` is saved there
under that name. The lines after a command must appear in its output, in order, and `...` marks
lines that are left out. A command must succeed, unless `$ echo $?` follows it with another status.
If docs/examples has a folder of the page's name, the commands start with its files.
"""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pytest

from exports import export
from saltpan.catalog import OPERATIONS
from saltpan.manifest import read_manifest
from support import ROOT, SPECIMENS, need_every_tool

README, GUIDE = ROOT / "README.md", ROOT / "docs" / "guide"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
# The files that the README supposes its reader to have.
USERS_FILES = {"main.c": "export_user.c", "mine.c": "hsalsa20.c"}
# Each of these pages goes on with the files that the one before it left.
TUTORIAL = [GUIDE / "own-code.md", GUIDE / "pytest.md", GUIDE / "measuring.md"]
# These pages' commands take long, and other tests in the fast tier run ones like them.
SLOW_PAGES = (
    "guide/init.md",
    "guide/install.md",
    "guide/linked-image.md",
    "guide/making-vectors.md",
    "guide/own-operation.md",
    "guide/pip-only.md",
    "guide/prove.md",
    "guide/published-vectors.md",
    "guide/running-vectors.md",
    "guide/scripts.md",
    "guide/secure-channel.md",
    "guide/signed-boot.md",
    "reference/definitions.md",
    "reference/pic.md",
    "reference/reports.md",
)


@dataclass(frozen=True)
class Block:
    language: str
    file_name: str
    text: str


@dataclass
class Command:
    line: str
    shown: list[str]
    status: int = 0


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def blocks(page):
    pattern = r'(?ms)^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$'
    return [Block(*parts) for parts in re.findall(pattern, page.read_text())]


def examples(language):
    """The blocks in that language that stand alone, and are not saved for a command to use."""
    found = [
        pytest.param(block.text, id=f"{name_of(page)}-{index}")
        for page in PAGES
        for index, block in enumerate(blocks(page))
        if block.language == language and not block.file_name
    ]
    assert found
    return found


def commands(text):
    found = []
    for entry in re.split(r"(?m)^\$ ", text.replace("\\\n", ""))[1:]:
        line, *shown = entry.splitlines()
        if line == "echo $?":
            found[-1].status = int(shown[0])
        else:
            found.append(Command(line, [each for each in shown if each not in ("", "...")]))
    return found


def run_as_shown(command, folder):
    python = shlex.quote(sys.executable)
    functions = f"""
        imgtool() {{ {python} -m imgtool.main "$@"; }}
        python() {{ {python} "$@"; }}
        pytest() {{ {python} -m pytest "$@"; }}
        saltpan() {{ {python} -m saltpan "$@"; }}
    """
    done = subprocess.run(
        ["sh", "-c", functions + command.line],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    transcript = f"$ {command.line}\n{done.stdout}"
    assert done.returncode == command.status, transcript
    remaining = iter(done.stdout.splitlines())
    for line in command.shown:
        # At the end of a line, `...` stands for the rest of it.
        pattern = re.escape(line.removesuffix(" ...")) + (".*" if line.endswith(" ...") else " *")
        assert any(re.fullmatch(pattern, each) for each in remaining), f"{line}\n\n{transcript}"


def page_sequences():
    """The lists of pages whose commands run in one folder."""
    sequences = [pytest.param(TUTORIAL, id="tutorial")]
    for page in PAGES:
        if "```console" in page.read_text() and page not in TUTORIAL:
            marks = [pytest.mark.slow] if name_of(page) in SLOW_PAGES else []
            sequences.append(pytest.param([page], id=name_of(page), marks=marks))
    return sequences


@pytest.mark.parametrize("pages", page_sequences())
def test_console(pages, tmp_path):
    need_every_tool()
    if pages == [README]:
        for name, specimen in USERS_FILES.items():
            shutil.copy(SPECIMENS / specimen, tmp_path / name)
    for page in pages:
        if (example := ROOT / "docs" / "examples" / page.stem).is_dir():
            shutil.copytree(example, tmp_path, dirs_exist_ok=True)
        for block in blocks(page):
            if block.file_name:
                (tmp_path / block.file_name).write_text(block.text)
            elif block.language == "console":
                for command in commands(block.text):
                    run_as_shown(command, tmp_path)


@pytest.mark.parametrize(
    "text",
    ["$ echo a\nb\n", "$ echo ab\na\n", "$ seq 2\n2\n1\n", "$ false\n", "$ true\n$ echo $?\n1\n"],
)
def test_an_untrue_example_fails(text, tmp_path):
    [command] = commands(text)
    with pytest.raises(AssertionError):
        run_as_shown(command, tmp_path)


@pytest.mark.parametrize("text", examples("python"))
def test_python(text):
    need_every_tool()
    assert "assert" in text
    exec(text, {})


@pytest.mark.parametrize("text", examples("toml"))
def test_manifest(text, tmp_path):
    for name in re.findall(r'"(\w+\.[cS])"', text):
        (tmp_path / name).touch()
    (tmp_path / "mine.toml").write_text(text)
    assert read_manifest(tmp_path / "mine.toml", OPERATIONS).operations


C_FLAGS = ("-Os", "-Wall", "-Wextra", "-Werror")
COMPILERS = {"avr": ("avr-gcc", "-mmcu=atmega2560"), "host": ("cc",)}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """An export, with a folder of its objects for each compiler."""
    need_every_tool()
    folder = tmp_path_factory.mktemp("library")
    export(folder, "-t", "avr")
    for name, compiler in COMPILERS.items():
        (folder / name).mkdir()
        command = [*compiler, *C_FLAGS, "-c", "../saltpan.c", "../saltpan_asm.S"]
        subprocess.run(command, cwd=folder / name, check=True)
    return folder


@pytest.mark.parametrize("text", examples("c"))
def test_c(text, library, tmp_path):
    (tmp_path / "main.c").write_text(text)
    for name, compiler in COMPILERS.items():
        command = [*compiler, *C_FLAGS, "-Wl,--gc-sections", f"-I{library}", "main.c", "-o", name]
        subprocess.run([*command, *(library / name).iterdir()], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "host"]).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    links = dict.fromkeys(re.findall(r"\]\(([^)#:]*)#?([^)]*)\)", page.read_text()))
    for name, place in links:
        titles = re.findall(r"(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text())
        anchors = [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles]
        assert not place or place in anchors, f"{name}#{place}"
    if page == README:
        assert {f"docs/{name_of(other)}" for other in PAGES[1:]} <= {name for name, _ in links}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_source_paths_in_a_page_exist(page):
    folders = r"pkg|csrc|asm|vectors|tests|scripts|docs|\.ci|\.github"
    paths = re.findall(rf"(?<![\w/.])(?:{folders})/[\w./*-]*[\w*]", page.read_text())
    # A name in capitals, such as FAMILY, stands for any.
    patterns = {re.sub(r"\b[A-Z]{2,}\b", "*", path) for path in paths}
    roots = (ROOT, ROOT / "pkg" / "saltpan")
    assert [each for each in patterns if not any(any(root.glob(each)) for root in roots)] == []


def test_the_pages_that_sources_name_exist():
    named = {
        (source.name, page)
        for folder in ("pkg", "csrc", "asm", "scripts")
        for source in (ROOT / folder).rglob("*")
        if source.suffix in (".py", ".c", ".h")
        for page in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text())
    }
    assert named
    assert [(source, page) for source, page in named if not (ROOT / page).exists()] == []
