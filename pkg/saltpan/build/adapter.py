"""The C that takes a call out of the mailbox and makes it."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from saltpan.model.binding import Binding
from saltpan.model.implementation import Implementation
from saltpan.model.mailbox import STREAM_BUFFERS, buffer_names, header_size
from saltpan.model.operation import Operation
from saltpan.model.signature import Integer, IntegerOutput, Signature
from saltpan.model.stream import Stream

# The usual sources of random bytes, each with the type of its length.
RANDOM_SOURCES = {"randombytes": "unsigned long long", "randombytes_buf": "size_t"}
_DEFINITION = re.compile(r"\b(\w+)\s*\((?:[^;{}()]|\([^;{}()]*\))*\)\s*\{")
_KEYWORDS = {"if", "for", "while", "switch", "__attribute__"}


@dataclass(frozen=True)
class Adapter:
    source: str
    cxx: bool = False
    # The functions that the prelude defines. They belong in the .harness.support section.
    functions: tuple[str, ...] = ()


def includes(code: Implementation) -> str:
    """The adapter's #include lines.

    In C++, a header gets C linkage if a C or assembly source has the same name.
    """
    plain = {path.stem for path in code.sources if path.suffix in (".c", ".S", ".s")}
    lines = ['#line 1 "saltpan_harness_adapter"', '#include "saltpan_harness.h"']
    for header in code.headers:
        line = f'#include "{header}"'
        in_c = code.cxx and Path(header).stem in plain
        lines += ['extern "C" {', line, "}"] if in_c else [line]
    return "".join(f"{line}\n" for line in lines)


def _verdict(code: Implementation, binding: Binding) -> str:
    """A C expression that turns `status` into 0 or -1. Our library must return one of those."""
    if code.ours:
        return "(int)status"
    if binding.success is None:
        return "0 * (int)status"
    success = "!= 0" if binding.success is True else f"== (long){int(binding.success)}LL"
    return f"status {success} ? 0 : -1"


def _variables(code: Implementation, signature: Signature, names: list[str]) -> Iterator[str]:
    """Declares a variable for each buffer of the mailbox, and NAME_len for each one of bytes."""
    parameters = {item.name: item for item in signature.inputs}
    outputs = {item.name: item for item in signature.outputs}
    for index, name in enumerate(names):
        buffer = f"harness_buffer(harness_mailbox, {index})"
        if isinstance(item := parameters.get(name), Integer):
            yield f"{item.c_type} {name} = ({item.c_type})harness_uint32({buffer});"
            yield f"(void){name};"
        elif isinstance(outputs.get(name), IntegerOutput):
            yield f"uint32_t *{name} = (uint32_t *)(void *){buffer};"
            yield f"(void){name};"
        else:
            # Our kernels take many types. A user's C needs bytes that it can index, or write.
            ours = "void" if name in outputs else "const void"
            yield f"{ours if code.ours else 'uint8_t'} *{name} = {buffer};"
            yield f"size_t {name}_len = harness_length(harness_mailbox, {index});"
            yield f"(void){name}, (void){name}_len;"


def _streaming(code: Implementation, operation: Operation, stream: Stream, first: int) -> str:
    """The statements that give the message in pieces. `first` is the index of the state."""
    message = operation.signature.main_length
    moving = [message, *(o.name for o in operation.signature.outputs if o.follows == message)]
    state, init, update, final = (
        text if code.ours else _with_origin(code, f"ops.{operation.name}.{key}", text)
        for key, text in (
            ("state", f"typedef {stream.state} harness_state;"),
            ("init", stream.init),
            ("update", stream.update),
            ("final", stream.final),
        )
    )
    place = f"harness_buffer(harness_mailbox, {first})"
    if isinstance(stream.state, str):
        state += f"""
    if (*harness_runs & HARNESS_ASKS_SIZE) {{
        harness_tell_size({place}, sizeof(harness_state) + HARNESS_SLACK(harness_state));
        return 0;
    }}
    harness_state *state = HARNESS_PLACE(harness_state, {place});
    if (!(*harness_runs & HARNESS_USED_STATE)) {{
        harness_construct(state, 0);
    }}"""
    else:
        state = f"    void *state = {place};" if stream.state else ""

    def at(offset: str, length: str) -> str:
        return " ".join(
            f"{name} = harness_buffer(harness_mailbox, {names.index(name)}) + {offset};"
            f" {name}_len = {length.format(index=names.index(name))};"
            for name in filter(None, moving)
        )

    names = buffer_names(operation.signature, code.binding(operation))
    return f"""
    const uint8_t *harness_runs = harness_buffer(harness_mailbox, {first + 1});
    uint8_t *harness_piece = harness_buffer(harness_mailbox, {first + 2});
    size_t harness_room = harness_length(harness_mailbox, {first + 2}), harness_done = 0;
{state}
{init}
    for (size_t harness_at = HARNESS_FIRST_RUN;
         harness_at < harness_length(harness_mailbox, {first + 1});
         harness_at += HARNESS_RUN_SIZE) {{
        size_t harness_size = harness_number(harness_runs + harness_at);
        size_t harness_left = harness_number(harness_runs + harness_at + 4);
        for (; harness_left; harness_left--, harness_done += harness_size) {{
            {at("harness_done", "harness_size")}
            if (harness_room) {{
                harness_copy(harness_piece + harness_room - harness_size, {message}, harness_size);
                {message} = harness_piece + harness_room - harness_size;
            }}
            {{
{update}
            }}
            harness_clear(harness_piece, 0, harness_room);
        }}
    }}
    {at("0", "harness_length(harness_mailbox, {index})")}
    if (*harness_runs & HARNESS_UNFINISHED) {{
        return 0;
    }}
{final}"""


def stub(code: Implementation, operation: Operation, function: str) -> str:
    """The C function of that name, which takes a mailbox and makes the operation's call."""
    binding, signature = code.binding(operation), operation.signature
    names = buffer_names(signature, binding)
    named = len(names) - len(STREAM_BUFFERS) * binding.streamed
    lines = list(_variables(code, signature, names[:named]))
    afterwards = "".join(
        f"\n    harness_make_little_endian(harness_buffer(mailbox, {index}));"
        for index, output in enumerate(signature.outputs)
        if isinstance(output, IntegerOutput)
    )
    if binding.random:
        lines.append(f"harness_serve(harness_mailbox, {binding.random}, {binding.random}_len);")
        afterwards += "\n    mailbox[HARNESS_DREW] = harness_random.next != 0;"
    elif "saltpan_random" in f"{code.prelude} {binding.body} {binding.stream}":
        lines.append("harness_serve(harness_mailbox, harness_mailbox, 0);")
    lines += ["long status = 0;", "harness_prepare_stack(harness_mailbox);"]
    body = binding.body if code.ours else _with_origin(code, f"ops.{operation.name}", binding.body)
    if binding.stream and binding.streamed:
        body = _streaming(code, operation, binding.stream, named)
    return f"""
static HARNESS_STUB long {function}_body(uint8_t *harness_mailbox)
{{
{textwrap.indent(chr(10).join(lines), "    ")}
{body}
    return status;
}}

HARNESS_ENTRY void {function}(uint8_t *mailbox)
{{
    harness_begin(mailbox, {header_size(len(names))});
    long status = {function}_body(mailbox);{afterwards}
    harness_end(mailbox, {_verdict(code, binding)});
}}
"""


def is_adapter_file(code: Implementation, name: str | None) -> bool:
    """Whether debugging information that names this file is about the adapter."""
    prefixes = ("saltpan_harness", *([] if code.ours else [_origin(code)]))
    return bool(name and name.startswith(prefixes))


def _origin(code: Implementation) -> str:
    """The start of the file name that compilers and debuggers report for a manifest's C."""
    assert code.manifest
    return re.sub(r"[^\w.+-]", "_", code.manifest.name, flags=re.ASCII) + "["


def _with_origin(code: Implementation, key: str, text: str) -> str:
    """The text with #line directives, so that a compiler's message names the manifest's key."""
    return f'#line 1 "{_origin(code)}{key}]"\n{text}\n#line 1 "{_origin(code)}adapter]"\n'


def adapter(code: Implementation, operation: Operation, function: str) -> Adapter:
    if code.ours:
        return Adapter(includes(code) + stub(code, operation, function))
    defined = [name for name in _DEFINITION.findall(code.prelude) if name not in _KEYWORDS]
    prelude, served = _with_origin(code, "prelude", code.prelude), ""
    for name, length in RANDOM_SOURCES.items() if code.binding(operation).random else ():
        if name in defined and "saltpan_random" in code.prelude:
            continue
        served += f"HARNESS_RANDOM_SOURCE({name}, {length})\n"
        if name in defined:  # the prelude's own would not return the input's bytes
            prelude = f"#define {name} unserved_{name}\n{prelude}#undef {name}\n"
    source = includes(code) + '#include "saltpan_harness_glue.h"\n' + served + prelude
    return Adapter(source + stub(code, operation, function), code.cxx, tuple(defined))


def own_functions(code: Implementation, glue: Adapter) -> list[str]:
    """The functions that belong to the adapter, with the full names of any C++ members."""
    # A member function is the adapter's only in the class that the prelude names.
    members = re.findall(r"((?:\w+::)+(\w+))\s*\([^;{}]*\)\s*\{", code.prelude)
    return [*glue.functions, *(whole for whole, name in members if name in glue.functions)]
