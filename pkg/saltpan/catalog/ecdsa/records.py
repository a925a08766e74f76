"""Records for ECDSA on P-256."""

from functools import partial

from saltpan import spec
from saltpan.catalog.common.references import OPENSSL
from saltpan.catalog.ecdsa import der_corners, references, signing_corners, verifying_corners
from saltpan.catalog.ecdsa.rules import NONCE, SIGNING_RULES, made_signable
from saltpan.catalog.ecdsa.signatures import made_der, made_genuine
from saltpan.catalog.weierstrass.points import with_scalar_reduced
from saltpan.catalog.weierstrass.records import NAMES
from saltpan.catalog.weierstrass.references import PYTHON_ECDSA
from saltpan.model.call import Call, Length
from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.spec._weierstrass import P256

RECORDS = (
    Operation(
        "p256_sign",
        Signature(
            Input("scalar", 32, secret=True),
            Input("digest", 32, secret=False),
            Input("blind", 32, secret=True, random_if_omitted=True),
            Output(64, secret=False),
        ),
        Call("saltpan_p256_sign", ("out", "scalar", "digest", "blind"), status=True),
        spec.p256_sign,
        signing_corners.cases,
        {PYTHON_ECDSA: references.python_ecdsa_sign},
        gives="signature",
        known_as=NAMES["p256"],
        make_consistent=made_signable,
        validates=True,
        rules=SIGNING_RULES,
        reduced=partial(with_scalar_reduced, P256),
        nonce=NONCE,
        slow=True,
        may_overlap=("scalar", "digest", "blind"),
    ),
    Operation(
        "p256_verify",
        Signature(
            Input("point", 64, secret=False),
            Input("digest", 32, secret=False),
            Input("signature", 64, secret=False),
        ),
        Call("saltpan_p256_verify", ("signature", "digest", "point"), status=True),
        spec.p256_verify,
        verifying_corners.cases,
        {OPENSSL: references.openssl_verify},
        known_as=NAMES["p256"],
        make_consistent=made_genuine,
        detects_forgery=True,
        slow=True,
        bench_runs=20,
    ),
    Operation(
        "p256_signature_from_der",
        Signature(Input("encoded", None, secret=False), Output(64, secret=False)),
        Call("saltpan_p256_signature_from_der", ("out", "encoded", Length("encoded")), status=True),
        spec.p256_signature_from_der,
        der_corners.cases,
        {
            "cryptography": references.cryptography_from_der,
            PYTHON_ECDSA: references.python_ecdsa_from_der,
        },
        gives="signature",
        make_consistent=made_der,
        validates=True,
        may_overlap=("encoded",),
        bench_bytes=71,
    ),
)
