"""What one file defines, declares and includes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from saltpan.manifest.draft.syntax import IsDefined, parse, text_of, without_dead_branches

_WORD = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)
_NAMES = ("identifier", "type_identifier")


@dataclass(frozen=True)
class Parameter:
    name: str
    # Without qualifiers, stars or brackets.
    type: str
    pointer: bool
    const: bool
    # What stands between an array's brackets.
    size: str


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Parameter, ...]


@dataclass
class Source:
    # Each name, and whether it was in angle brackets.
    includes: list[tuple[str, bool]] = field(default_factory=list)
    # The functions and variables that it gives the linker, and those that are static.
    exported: set[str] = field(default_factory=set)
    static: set[str] = field(default_factory=set)
    # By a prototype or by `extern`.
    declared: set[str] = field(default_factory=set)
    functions: dict[str, Function] = field(default_factory=dict)
    # A structure's tag stands for itself.
    types: dict[str, Parameter] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)
    # The code of each definition. For a macro or assembly, that is text.
    bodies: dict[str, list[Node | str]] = field(default_factory=dict)

    def uses(self, name: str) -> set[str]:
        """Returns the names in a definition."""
        return {word for body in self.bodies.get(name, ()) for word in _names(body)}


def _below(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _names(code: Node | str) -> list[str]:
    if isinstance(code, str):
        return _WORD.findall(code)
    return [text_of(node) for node in _below(code) if node.type in _NAMES]


def names_in(statements: str) -> tuple[list[str], set[str]]:
    """Returns the names that some C statements use but do not declare, and those they call."""
    root = parse(f"void _(void) {{ {statements}; }}".encode())
    callees = (node.children[0] for node in _below(root) if node.type == "call_expression")
    declarators = (node.children_by_field_name("declarator") for node in _below(root))
    local = {text_of(node) for some in declarators for node in some}
    names = [name for name in dict.fromkeys(_names(root)) if name not in local]
    return names, {text_of(node) for node in callees if node.type == "identifier"}


def _layers(declarator: Node | None) -> list[Node]:
    """Returns a declarator's parts, from the outside in. The last is its name, if it has one."""
    layers = []
    while declarator:
        inner = declarator.child_by_field_name("declarator")
        if declarator.type in ("parenthesized_declarator", "attributed_declarator"):
            inner = next(iter(declarator.named_children), None)
        else:
            layers.append(declarator)
        declarator = inner
    return layers


def _variable(node: Node, declarator: Node | None) -> Parameter:
    layers = _layers(declarator)
    named = bool(layers) and not layers[-1].type.endswith("declarator")
    sizes = (each.child_by_field_name("size") for each in layers)
    return Parameter(
        text_of(layers[-1]) if named else "",
        " ".join(text_of(node.child_by_field_name("type")).split()),
        len(layers) > named,
        any(text_of(child) == "const" for child in node.children),
        text_of(next(filter(None, sizes), None)),
    )


def _function(node: Node, layers: list[Node]) -> Function:
    listed = layers[-2].child_by_field_name("parameters")
    parameters = [
        _variable(each, each.child_by_field_name("declarator"))
        for each in (listed.named_children if listed else ())
        if each.type == "parameter_declaration" and text_of(each) != "void"
    ]
    # After a macro such as API, the parser may take the type for an error.
    before = (node.text or b"")[: layers[-2].start_byte - node.start_byte].decode(errors="replace")
    words = re.findall(r"\w+|\*", re.sub(r'(?s)/\*.*?\*/|//[^\n]*|\(.*\)|".*"', " ", before))
    words = [word for word in words if not re.fullmatch(r"extern|static|inline|__\w+", word)]
    result = " ".join([word for word in words if not word.isupper()] or words[-1:])
    return Function(text_of(layers[-1]), result, tuple(parameters))


def _add_declaration(source: Source, node: Node) -> None:
    storage = {text_of(child) for child in node.children if child.type == "storage_class_specifier"}
    for declarator in node.children_by_field_name("declarator"):
        layers = _layers(declarator)
        if not layers or layers[-1].type != "identifier":
            continue
        name, is_function = text_of(layers[-1]), False
        if len(layers) > 1 and layers[-2].type == "function_declarator":
            source.functions[name], is_function = _function(node, layers), True
        has_value = node.type == "function_definition" or declarator.type == "init_declarator"
        if has_value or not (is_function or "extern" in storage):
            (source.static if "static" in storage else source.exported).add(name)
            source.bodies.setdefault(name, []).append(node)
        else:
            source.declared.add(name)


def read_c(data: bytes, is_defined: IsDefined) -> Source:
    """Takes both branches of an #if, unless `is_defined` settles it."""
    source, waiting = Source(), [parse(without_dead_branches(data, is_defined))]
    while waiting:
        node = waiting.pop()
        inside: list[Node] = []
        if node.type == "preproc_include":
            path = text_of(node.child_by_field_name("path"))
            if path.startswith(('"', "<")):
                source.includes.append((path[1:-1].replace("\\", "/"), path[0] == "<"))
        elif node.type in ("preproc_def", "preproc_function_def"):
            name, value = (text_of(node.child_by_field_name(key)) for key in ("name", "value"))
            source.macros[name] = value.partition("//")[0].strip()
            source.bodies.setdefault(name, []).append(value)
        elif node.type == "type_definition":
            for declarator in node.children_by_field_name("declarator"):
                meaning = _variable(node, declarator)
                source.types[meaning.name] = meaning
        elif node.type == "struct_specifier" and node.child_by_field_name("body"):
            tag = text_of(node.child_by_field_name("name"))
            source.types.setdefault(tag, Parameter(tag, f"struct {tag}", False, False, ""))
        elif node.type in ("declaration", "function_definition"):
            _add_declaration(source, node)
            # A body that a directive has unbalanced may have swallowed the functions after it.
            body = node.child_by_field_name("body")
            if body and body.has_error:
                inside = [each for each in _below(body) if each.type == "function_definition"]
        elif node.type == "expression_statement":
            # A macro that expands to definitions.
            source.bodies.setdefault("", []).append(node)
        else:
            inside = node.named_children
        waiting += reversed(inside)
    return source


def read_assembly(data: bytes) -> Source:
    text = data.decode(errors="replace")
    exported = set(re.findall(r"\.globa?l[ \t]+(\w+)", text))
    includes = [(name, False) for name in re.findall(r'include[ \t]*"([^"\n]+)"', text)]
    return Source(includes, exported, bodies={"": [text]})


def read_binary(data: bytes) -> Source:
    """Takes every name in the string tables. If one is not defined here, the link fails."""
    names = re.findall(rb"(?<=\0)[A-Za-z_]\w+(?=\0)", data)
    return Source(exported={name.decode() for name in names})
