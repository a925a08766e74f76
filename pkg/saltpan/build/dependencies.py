"""Lists the files that a build depends on, without walking any folder.

Those are the files that were read, and each path at which a new file would be found in place of
one of them. Relative paths are in the build's own folder, and are left out.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from saltpan._cache import UNKNOWN
from saltpan._text import from_tool
from saltpan.build import flags as flag_list
from saltpan.model.implementation import Implementation

# Also matches inside a C string, where the quotation marks have backslashes.
_INCLUDED = re.compile(rb'(?i)(?:include|include_next|incbin)[\s(]*\\?["<]([^"<>\n\0]+?)\\?[">]')
_DIRECTIVE = re.compile(rb'(?i)\.(?:include|incbin)\b(?:[ \t]*"([^"\\\n\0$%]+)")?')
# With these, a macro may build a file's name, or the directive itself.
_COMPUTED_INCLUDE = re.compile(rb"(?i)\.altmacro|\.(?:inc[a-z]*)?\\")
_NAME = re.compile(rb'"([^"\\\n\0]{1,255})"|([\w./+-]{1,255})')
_C_STRINGS = re.compile(rb"""(?:"(?:[^"\\\n]|\\.)*"\s*)+|'(?:[^'\\\n]|\\.)+\'""")
_C_STRING = re.compile(rb'"((?:[^"\\\n]|\\.)*)"')
_RAW_STRING = re.compile(rb'(?s)R"([^\s()\\]{0,16})\((.*?)\)\1"')
_SEARCH = "-I|-iquote|-isystem|-idirafter|--include-directory(?:-after)?"
_ENVIRONMENT = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH")


def environment() -> list[str]:
    """What changes a compiler's search without being on its command line."""
    return [os.environ.get(name, "") for name in _ENVIRONMENT]


def listed(rule: Path) -> list[str]:
    """The prerequisites in what -MD wrote, with make's quoting undone."""
    text = from_tool(rule.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\[ #]|[^ \n])+", text.partition("\n")[0])
    return list(map(_unquoted, words))


def _unquoted(word: str) -> str:
    return re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")


def _contents(path: str) -> bytes:
    return Path(path).read_bytes() if os.path.isfile(path) and os.access(path, os.R_OK) else b""


def _folders(flags: Sequence[str], option: str, *variables: str) -> list[str]:
    folders = flag_list.values(flags, option)
    folders += (each for name in variables for each in os.environ.get(name, "").split(os.pathsep))
    return list(dict.fromkeys(filter(os.path.isabs, folders)))


def _header_folders(flags: Sequence[str]) -> list[str]:
    return _folders(flags, _SEARCH, "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


def _within(folders: Iterable[str], names: Collection[str]) -> set[str]:
    return {os.path.join(folder, name) for folder in folders for name in names}


def _shadowing_paths(files: Iterable[str], folders: Sequence[str]) -> set[str]:
    """The paths in these folders at which a new file could hide one of `files`."""
    prefixes, names = [os.path.normcase(os.path.join(each, "")) for each in folders], set()
    for path in files:
        names.add(os.path.basename(path))
        inside = filter(os.path.normcase(path).startswith, prefixes)
        names |= {path[len(prefix) :].lstrip(f"/{os.sep}") for prefix in inside}
    return _within(folders, names)


def _included(text: bytes, folders: Iterable[str]) -> set[str]:
    return _within(folders, set(map(from_tool, _INCLUDED.findall(text))))


def of_compilation(read: Iterable[str], flags: Sequence[str]) -> set[str]:
    """A compilation's dependencies, given what the preprocessor and the assembler read."""
    files, folders = set(filter(os.path.isabs, read)), _header_folders(flags)
    places = files | _shadowing_paths(files, folders)
    # If a name came back in a spelling that opens nothing, a change to that file would be missed.
    if not all(map(os.path.exists, files)):
        places.add(UNKNOWN)
    for path in files:
        places |= _included(_contents(path), (os.path.dirname(path), *folders))
    # GCC takes a precompiled header in place of the header, and lists neither.
    places |= set(filter(os.path.isfile, (f"{place}.gch" for place in places)))
    return places | flag_list.files(flags)


def inline_assembly(code: bytes) -> bytes:
    """The strings in preprocessed C, as an assembler would get them."""
    code = re.sub(rb"(?m)^#.*", b"", code)
    strings = [found[2] for found in _RAW_STRING.finditer(code)]
    for adjacent in _C_STRINGS.findall(code):
        joined = b"".join(_C_STRING.findall(adjacent))
        # A backslash before anything else is no escape that could spell a name.
        strings.append(re.sub(rb"""\\([\\"'tn]|[0-7]{1,3}|x\w\w)""", _unescaped, joined))
    return b"\n".join(strings)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[0].decode("unicode_escape", "replace").encode("latin-1", "replace")


def reads_files(assembly: bytes) -> bool:
    return bool(_DIRECTIVE.search(assembly) or _COMPUTED_INCLUDE.search(assembly))


def of_assembly(assembly: bytes, flags: Sequence[str]) -> set[str]:
    """What `.include` and `.incbin` read, for clang's assembler, which lists nothing.

    If a macro gives the name, the result has UNKNOWN, and every file that the text mentions.
    """
    folders, places = _header_folders(flags), set[str]()
    texts, followed = [assembly], set[str]()
    for text in texts:
        if _COMPUTED_INCLUDE.search(text):
            places.add(UNKNOWN)
        for directive in _DIRECTIVE.finditer(text):
            if not directive[1]:
                places.add(UNKNOWN)
                continue
            name = from_tool(directive[1])
            for place in [name] if os.path.isabs(name) else _within(folders, [name]):
                places.add(place)
                if directive[0].lower().startswith(b".include") and place not in followed:
                    followed.add(place)
                    texts.append(_contents(place))
    if UNKNOWN in places:
        names = {from_tool(a or b) for text in texts for a, b in _NAME.findall(text)}
        places.update(filter(os.path.isfile, _within(folders, names)))
    return places


def listed_by_linker(rule: Path) -> set[str]:
    """The files in what --dependency-file wrote. Only some linkers quote their names."""
    names = re.findall(r"(?m)^(/.*):$", from_tool(rule.read_bytes()))
    return {*names, *map(_unquoted, names)}


def _thin_members(path: str) -> set[str]:
    """The objects that a thin archive refers to, or nothing for any other file."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return set()
    with open(path, "rb") as file:
        data = file.read() if file.read(8) == b"!<thin>\n" else b""
    names = re.findall(rb"(?m)^([^\n\0]+)/$", data)
    return {os.path.join(os.path.dirname(path), from_tool(name)) for name in names}


def of_link(read: Iterable[str], flags: Sequence[str]) -> set[str]:
    """A link's dependencies, given what the linker read."""
    files = set(filter(os.path.isabs, read)) | flag_list.files(flags)
    libraries = flag_list.values(flags, "-l|--library(?!-)")
    names = [f"lib{name}{suffix}" for name in libraries for suffix in (".so", ".a")]
    folders = _folders(flags, "-L|--library-path", "LIBRARY_PATH")
    members = {member for path in files for member in _thin_members(path)}
    return files | members | _shadowing_paths([*files, *names], folders)


def predicted_inputs(code: Implementation) -> Iterator[str]:
    """The files that building a user's code would read, as far as their text shows."""
    folders = [*map(str, code.include_folders), *_header_folders(code.flags)]
    names = [*code.headers, *flag_list.values(code.flags, "--?include|--?imacros")]
    unread = [*map(str, code.sources), *of_link([], code.flags)]
    unread += _within(folders, names)
    unread += _included(code.prelude.encode(), folders)
    seen = set()
    while unread:
        if os.path.isfile(path := unread.pop()) and (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            yield path
            unread += _included(_contents(path), (os.path.dirname(path), *folders))
