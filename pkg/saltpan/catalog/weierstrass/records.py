"""Records for secp160r1, P-192, P-224 and P-256."""

from collections.abc import Iterator
from functools import partial

from saltpan import spec
from saltpan.catalog.weierstrass import corners, references
from saltpan.catalog.weierstrass.points import made_valid, with_scalar_reduced
from saltpan.model.call import Call
from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.spec._weierstrass import CURVES, Curve

# SEC 2's name comes first.
NAMES = {
    "secp160r1": ("secp160r1",),
    "p192": ("secp192r1", "P-192", "prime192v1"),
    "p224": ("secp224r1", "P-224"),
    "p256": ("secp256r1", "P-256", "prime256v1"),
}


def _records(curve: Curve) -> Iterator[Operation]:
    scalar = Input("scalar", curve.scalar_size, secret=True)
    point = Input("point", 2 * curve.size, secret=False)
    blind = Input("blind", curve.size, secret=True, random_if_omitted=True)
    for kind, inputs, coordinates, gives, cases in (
        ("public", (scalar, blind), 2, "public_key", corners.public_key_cases),
        ("ecdh", (scalar, point, blind), 1, "shared_secret", corners.shared_secret_cases),
    ):
        name, names = f"{curve.name}_{kind}", tuple(item.name for item in inputs)
        yield Operation(
            name,
            Signature(*inputs, Output(coordinates * curve.size, secret=kind == "ecdh")),
            Call(f"saltpan_{name}", ("out", *names), status=True),
            getattr(spec, name),
            partial(cases, curve),
            references.for_curve(curve),
            gives=gives,
            known_as=NAMES[curve.name],
            make_consistent=partial(made_valid, curve),
            validates=True,
            reduced=partial(with_scalar_reduced, curve),
            slow=True,
            may_overlap=names,
        )


RECORDS = tuple(record for curve in CURVES for record in _records(curve))
