"""Imports point one way through the packages, and no modules import each other in a circle.

Every import statement counts, including those inside functions and under TYPE_CHECKING.
"""

import ast
import graphlib
import importlib.util
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "pkg" / "saltpan"

# A module may import from its own layer, and from those before it.
LAYERS = [
    "helpers",
    "spec",
    "model",
    "catalog",
    "binary",
    "arch",
    "build",
    "engines",
    "prove",
    "manifest",
    "vectors",
    "checks",
    "runner",
    "report",
    "export",
    "keys",
    "cli",
    "public",
]
# The top-level modules that users import or run. The other top-level modules are the helpers.
PUBLIC = {"__init__", "__main__", "_api", "_results", "_scripts", "pytest_plugin", "strategies"}


def read_imports(package):
    """Maps the name of each module in the package to those of its modules that it imports."""
    paths = {}
    for path in package.rglob("*.py"):
        parts = path.relative_to(package.parent).with_suffix("").parts
        paths[".".join(parts).removesuffix(".__init__")] = path
    imports = {}
    for module, path in paths.items():
        parent = ".".join(path.parent.relative_to(package.parent).parts)
        found = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                source = importlib.util.resolve_name("." * node.level + (node.module or ""), parent)
                names = (f"{source}.{alias.name}" for alias in node.names)
                found |= {name if name in paths else source for name in names}
        imports[module] = found & paths.keys()
    return imports


def layer(module):
    """Raises ValueError for a package or a top-level module that is in no layer."""
    top = module.partition(".")[2].partition(".")[0] or "__init__"
    if top in PUBLIC:
        return LAYERS.index("public")
    return LAYERS.index("helpers" if top.startswith("_") else top)


def against_the_order(imports):
    return sorted(
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        if layer(other) > layer(module)
    )


def circle(imports):
    """Returns the modules of one circle, or an empty list."""
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


@pytest.fixture(scope="module")
def imports():
    found = read_imports(PACKAGE)
    assert {layer(module) for module in found} == set(range(len(LAYERS)))
    return found


def test_no_module_imports_from_a_later_layer(imports):
    assert against_the_order(imports) == []


def test_no_modules_import_each_other_in_a_circle(imports):
    assert circle(imports) == []


def test_only_arch_imports_the_folder_of_a_family(imports):
    folders = {f"saltpan.arch.{path.parent.name}" for path in PACKAGE.glob("arch/*/family.py")}
    assert "saltpan.arch.avr" in folders
    assert not [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        if LAYERS[layer(module)] != "arch" and ".".join(other.split(".")[:3]) in folders
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "import saltpan.cli.main",
        "from ..cli import main",
        "def later():\n    from saltpan.cli.main import run",
        "if TYPE_CHECKING:\n    from saltpan.cli import main",
    ],
)
def test_a_bad_import_is_found_however_it_is_written(statement, tmp_path):
    for name, text in {"spec/a.py": statement, "cli/main.py": "import saltpan.spec.a"}.items():
        path = tmp_path / "saltpan" / name
        path.parent.mkdir(parents=True)
        path.write_text(text)
    found = read_imports(tmp_path / "saltpan")
    assert against_the_order(found) == ["saltpan.spec.a imports saltpan.cli.main"]
    assert set(circle(found)) == {"saltpan.spec.a", "saltpan.cli.main"}
