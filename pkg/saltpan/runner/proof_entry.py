"""Finds the function that a proof is about, and the order of its arguments.

A proof executes a user's function alone, from its first instruction. So nothing in the manifest,
such as a `body` that mends the result, can be mistaken for part of the kernel.
"""

import re
from dataclasses import dataclass, replace

from saltpan._errors import BuildError
from saltpan.binary.program import Program
from saltpan.engines.setup import Setup
from saltpan.model.call import Call
from saltpan.model.contract import Contract
from saltpan.model.operation import Operation

_CAST = re.compile(r"\(\s*[A-Za-z_][\w\s]*\*\s*\)")
_CALL = re.compile(r"([A-Za-z_]\w*)\((.*)\)", re.ASCII)
_IS_MACRO = "saltpan_cannot_prove_a_macro"


class NoEntry(Exception):
    """The manifest does not say plainly which function is the kernel. The message says why."""


@dataclass(frozen=True)
class Entry:
    program: Program
    function: str
    # With its arguments in the function's order, and only the overlaps that the code promises.
    contract: Contract


def _forms(contract: Contract) -> dict[tuple[str, ...], bool]:
    """For each way to write the call, whether the kernel then uses Montgomery form.

    A way is the `out` argument and any further statement. Where a field may use that form, the
    operation's output is twice the kernel's, and the half that gets the result says which it is.
    """
    if not contract.montgomery:
        return {("out",): False}
    size = contract.result_size
    return {
        ("out", f"memset(out+{size},0,{size})"): False,
        (f"out+{size}", f"memset(out,0,{size})"): True,
    }


def _as_called(body: str, contract: Contract) -> tuple[str, Contract]:
    """Returns the function that the statements call, and the contract as they pass it."""
    statements = [" ".join(each.split()) for each in _CAST.sub("", body).split(";")]
    first, *rest = [re.sub(r" ?([^\w ]) ?", r"\1", each) for each in statements if each] or [""]
    by_name = {argument.name: argument for argument in contract.arguments}
    call = _CALL.fullmatch(first)
    given = [re.sub(r"^\((.*)\)$", r"\1", each) for each in call[2].split(",")] if call else []
    for (out, *clearing), montgomery in _forms(contract).items():
        names = {out if name == "out" else name: argument for name, argument in by_name.items()}
        if call and sorted(given) == sorted(names) and rest == clearing:
            arguments = tuple(names[each] for each in given)
            return call[1], replace(contract, arguments=arguments, montgomery=montgomery)
    others = ", ".join(name for name in by_name if name != "out")
    ways = " or ".join(
        repr("; ".join([f"f({out}, {others})", *clearing])) for out, *clearing in _forms(contract)
    )
    raise NoEntry(
        f"ops.{contract.name} must be {ways}, with no `success`; the arguments may have casts and"
        " be in any order. Put anything else into a function in your sources, and call that"
    )


def _built_without_macros(setup: Setup, operation: Operation, names: list[str]) -> Program:
    """A macro would make the adapter call something other than what the manifest shows."""
    if setup.part.family.builder:
        return setup.build(operation)
    guards = "".join(f"\n#ifdef {name}\n#error {_IS_MACRO} {name}\n#endif\n" for name in names)
    guarded = replace(setup, code=replace(setup.code, prelude=setup.code.prelude + guards))
    try:
        return guarded.build(operation)
    except BuildError as error:
        if macro := re.search(rf"{_IS_MACRO} (\w+)", str(error)):
            raise NoEntry(f"{macro[1]} is a macro: write what it stands for") from None
        raise


def entry_of(setup: Setup, operation: Operation) -> Entry:
    """Builds the kernel. Raises NoEntry, or BuildError."""
    contract = operation.contract
    assert contract
    if setup.code.ours:
        return Entry(setup.build(operation), f"saltpan_{contract.name}", contract)

    call, binding = operation.call, setup.code.binding(operation)
    if not isinstance(call, Call) or call.before or call.arguments != contract.argument_names:
        raise NoEntry("a manifest can give only a kernel that reads its operands and writes `out`")
    function, contract = _as_called(binding.body, contract)
    if "overlap" not in binding.promises:
        contract = replace(contract, may_overlap=())
    program = _built_without_macros(setup, operation, [function, *contract.argument_names])
    labels = [label for label in program.image.labels if label.name == function]
    if len(labels) != 1 or labels[0].local or labels[0].address in program.layout.harness:
        raise NoEntry(
            f"{function} must be a global function of your sources or your image, with C linkage:"
            " not static, inline or in the prelude, and with no static function of the same name"
        )
    return Entry(program, function, contract)
