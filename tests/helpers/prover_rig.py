"""Compares the prover's meaning of each instruction with a simulator's, on random states.

It takes the programs of random_code/, as tracker_rig.py does. The states are inputs of a circuit,
so the symbolic rules are what is tested. A branch goes the way that the first state sends it.
"""

import random

from saltpan.engines.session import Session
from saltpan.prove.circuit import value_of
from saltpan.prove.cpus import MACHINES
from saltpan.prove.stops import Unsupported
from support import probe_for, probe_operation, ready
from tracker_rig import random_state


def _guided(kind):
    class Guided(kind):
        """Takes what it must know from `given`, and notes that with the slot that asked."""

        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.given, self.assumed, self.rows, self.slot, self.slots = {}, [], set(), None, {}
            self.values, locate = [], self.memory.locate

            def located(address):
                try:
                    return locate(address)
                except Unsupported:
                    return locate(self.known(address))

            self.memory.locate = located

        def execute(self, it):
            self.slot = self.slots.get(self.here, self.slot)
            super().execute(it)
            self.rows.add(it.row)

        def known(self, value, what=""):
            if isinstance(value, int):
                return value
            number = value_of(value, self.circuit.evaluate(self.given, self.values))
            self.assumed.append((self.slot, value, number))
            return number

        def preserved(self):
            """The programs change the interrupt flag, which is no concern here."""
            return {}

    return Guided


def compare(family, target, folder, seed, rounds=12, engine=None):
    """Asserts that the circuit computes what the engine does. Returns the rows that ran."""
    rng, size = random.Random(seed), family.STATE_BYTES
    assembly, descriptions = family.assembly(rng)
    setup = ready(target, engine=engine, code=probe_for(target, folder, assembly))
    total, chip_family = family.SLOTS * size, setup.part.family
    operation = probe_operation(total)
    states = [b"".join(random_state(rng, size) for _ in descriptions) for _ in range(rounds)]
    with Session(setup) as session:
        program = session.program(operation)
        outputs = [session.run(operation, {"data": each}).output for each in states]

    machine = _guided(MACHINES[chip_family.tracker])(chip_family.instructions, program)
    symbols, step, memory = program.image.symbols, machine.word_bytes, machine.memory
    machine.slots = {symbols[f"slot_{n}"] & ~1: n for n in range(family.SLOTS)}
    machine.grant_variables()
    out, data = (memory.region(name, total, step) for name in ("out", "data"))
    out.readable = out.writable = data.readable = range(total)
    offsets = range(0, total, step)
    inputs = {at: memory.read(data, at, step) for at in offsets}

    def given(state):
        return {x: int.from_bytes(state[at : at + step], "little") for at, x in inputs.items()}

    machine.given = given(states[0])
    pointers = [(each.start, machine.address_bits // 8) for each in (out, data)]
    machine.call(symbols["probe"] & ~1, pointers)
    words = [memory.read(out, at, step) for at in offsets]
    for state, output in zip(states, outputs, strict=True):
        values = machine.circuit.evaluate(given(state))
        computed = b"".join(value_of(word, values).to_bytes(step, "little") for word in words)
        elsewhere = {slot for slot, x, number in machine.assumed if value_of(x, values) != number}
        assert len(elsewhere) < len(descriptions)
        for slot, description in enumerate(descriptions):
            part = slice(slot * size, slot * size + size)
            if slot not in elsewhere:
                where = f"{description}, from {state[part].hex()}"
                assert computed[part].hex() == output[part].hex(), where
    return machine.rows
