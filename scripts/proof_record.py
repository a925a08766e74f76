"""Proves the assembly kernels that have changed, and keeps the record of what is proved.

tests/proof_record.json holds how each kernel's last attempt ended, with a digest of its machine
code and contract, and one of the prover. It fails if a required kernel is not proved, if one is
refuted, or if one that the record has as proved no longer is.
"""

import argparse
import json
import sys
from concurrent.futures import as_completed
from pathlib import Path
from typing import TypedDict

import mutate
from mutation_record import digest, link_kernels

from saltpan import Error, MissingTool, catalog, prove
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.cli.files import write_file
from saltpan.engines.setup import Setup
from saltpan.model.finding import labelled
from saltpan.runner.proofs import SECONDS, Attempt, Ending, attempt, has_equation, knows_cpu
from saltpan.runner.prove_run import require_solver
from saltpan.runner.workers import workers

RECORD = Path(__file__).resolve().parents[1] / "tests" / "proof_record.json"
BUILDS = {" ".join(build): build for build in mutate.BUILDS if knows_cpu(Setup.of(*build))}
KERNELS = [name for name in mutate.KERNELS if has_equation(catalog.OPERATIONS.find(name))]
REQUIRED = {
    (f"{target} fast", kernel)
    for target in ("avr", "cortex-m0", "cortex-m4", "riscv32", "msp430", "msp430x16", "msp430x32")
    for kernel in (
        *("mul256", "sqr256", "mul416"),
        *(f"fe25519_{stem}" for stem in ("mul", "sqr", "reduce", "add", "sub", "mul121666")),
        *(f"fe256_{stem}" for stem in ("mul", "sqr", "add", "sub")),
    )
}

# A build's title and a kernel's name.
Key = tuple[str, str]


class Entry(TypedDict):
    # The value of an Ending.
    result: str
    digest: str
    prover: str


def prover_digest() -> str:
    sources = sorted(Path(prove.__file__).parent.rglob("*.py"))
    return digest(*(path.read_text(encoding="utf-8").encode() for path in sources))


def contract_digest(name: str) -> str:
    """It covers the equation by one of its values, since a function has no lasting text."""
    operation = catalog.OPERATIONS.find(name)
    contract = operation.contract
    assert contract
    value = contract.evaluate(**arbitrary_inputs(operation, "contract"))
    modulus = contract.modulus and contract.modulus.value
    stated = (contract.arguments, modulus, contract.montgomery, contract.may_overlap, value)
    return digest(repr(stated).encode())


def digests_in(title: str, names: list[str]) -> dict[Key, str]:
    """Those of the kernels that the build has in assembly."""
    return {
        (title, name): digest(f"{each.digest} {each.constants} {contract_digest(name)}".encode())
        for name, each in link_kernels(BUILDS[title], names).items()
    }


def read_record() -> dict[Key, Entry]:
    builds = json.loads(RECORD.read_text(encoding="utf-8")) if RECORD.exists() else {}
    return {(title, name): each for title in builds for name, each in builds[title].items()}


def write_record(record: dict[Key, Entry]) -> None:
    """One kernel on each line keeps diffs readable."""
    builds = []
    for title in BUILDS:
        names = [name for name in KERNELS if (title, name) in record]
        lines = ",\n".join(f'  "{name}": {json.dumps(record[title, name])}' for name in names)
        builds += [f' "{title}": {{\n{lines}\n }}'] if names else []
    write_file(RECORD, "{\n" + ",\n".join(builds) + "\n}\n")


def _show(title: str, done: Attempt) -> None:
    print(f"{title}, {done.kernel}: {done.ending.value} in {done.seconds:.1f} s", flush=True)
    if done.finding:
        print("\n".join(labelled(done.finding.rows())))
    elif done.reason:
        print(f"  {done.reason}" + (f" ({done.place})" if done.place else ""))


def refresh(record: dict[Key, Entry], wanted: list[Key], options: argparse.Namespace) -> int:
    """Brings the wanted entries up to date. Returns the number of attempts that this took."""
    prover, writes = prover_digest(), options.all or options.update
    with workers(catalog.OPERATIONS) as pool:
        names = ([name for each, name in wanted if each == title] for title in BUILDS)
        now = {key: d for each in pool.map(digests_in, BUILDS, names) for key, d in each.items()}
        for key in set(wanted) - now.keys():
            record.pop(key, None)
        due = [
            key
            for key in now
            if options.all
            or key not in record
            or record[key]["digest"] != now[key]
            or (options.update and record[key]["prover"] != prover)
            or (key in REQUIRED and record[key]["result"] != Ending.PROVED.value)
        ]
        if due:
            require_solver()
        futures = {}
        for title, name in sorted(due, key=lambda key: key not in REQUIRED):
            job = (Setup.of(*BUILDS[title]), catalog.OPERATIONS.find(name), options.seconds)
            futures[pool.submit(attempt, *job)] = title, name
        for future in as_completed(futures):
            key, done = futures[future], future.result()
            _show(key[0], done)
            record[key] = Entry(result=done.ending.value, digest=now[key], prover=prover)
            # So that a run that is stopped loses nothing.
            if writes:
                write_record(record)
    if writes:
        write_record(record)
    return len(due)


def _having(record: dict[Key, Entry], ending: Ending) -> set[Key]:
    return {key for key, entry in record.items() if entry["result"] == ending.value}


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET|KERNEL", help="by default, all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--all", action="store_true", help="try every kernel, and write the record")
    mode.add_argument(
        "--update",
        action="store_true",
        help="like --all, but leave out what this prover has already tried",
    )
    parser.add_argument("--required", action="store_true", help="only the required kernels")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="the limit for each")
    options = parser.parse_args(arguments)
    known = [*dict.fromkeys(target for target, _ in BUILDS.values()), *KERNELS]
    for name in set(options.names) - set(known):
        parser.error(f"{name!r} is none of {', '.join(known)}")
    return options


def main(arguments: list[str]) -> int:
    options, record = _options(arguments), read_record()
    last, claimed = dict(record), _having(record, Ending.PROVED)
    titles = [title for title, build in BUILDS.items() if build[0] in options.names] or BUILDS
    kernels = [name for name in KERNELS if name in options.names] or KERNELS
    wanted = [(title, name) for title in titles for name in kernels]
    if options.required:
        wanted = [key for key in wanted if key in REQUIRED]
    elif not (options.all or options.update):
        # No time goes on a kernel of which nothing is claimed.
        wanted = [key for key in wanted if key in REQUIRED or key in claimed]
    try:
        tried = refresh(record, wanted, options)
    except Error as error:
        print(error, file=sys.stderr)
        return 3 if isinstance(error, MissingTool) else 1

    proved, prover = _having(record, Ending.PROVED) & set(wanted), prover_digest()
    print(f"{len(proved):,} proofs of kernels hold; {tried:,} attempts were made now.")
    if older := [key for key in proved if record[key]["prover"] != prover]:
        print(f"The prover has changed since {len(older):,} of those. --update repeats them.")
    if record != last and (options.all or options.update):
        print(f"Wrote tests/{RECORD.name}. Run scripts/figures.py --tables, and commit both.")
    elif record != last:
        print(f"tests/{RECORD.name} is out of date. scripts/proof_record.py --update writes it.")
    failures = set(wanted) & (REQUIRED | claimed | _having(record, Ending.REFUTED)) - proved
    for title, name in sorted(failures):
        print(f"FAILED: {name} is not proved in {title}.")
    return 0 if proved and not failures else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
