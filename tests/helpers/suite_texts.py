"""Small files in the forms of the published suites, with values from the cryptography package."""

import hashlib
import hmac

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.poly1305 import Poly1305

KEY, NONCE, TEXT = bytes(range(32)), bytes(range(12)), b"1234"
A, B = (ec.derive_private_key(0xC0FFEE**power, ec.SECP256R1()) for power in (9, 10))
DA, DB = (f"{key.private_numbers().private_value:064x}" for key in (A, B))
(XA, YA), (XB, YB) = (
    (f"{point.x:064x}", f"{point.y:064x}")
    for point in (key.public_key().public_numbers() for key in (A, B))
)
Z = A.exchange(ec.ECDH(), B.public_key()).hex()
DER = A.sign(TEXT, ec.ECDSA(hashes.SHA256()))
R, S = (f"{half:064x}" for half in utils.decode_dss_signature(DER))
DIGEST, MAC = hashlib.sha256(TEXT).hexdigest(), hmac.digest(KEY, TEXT, "sha256").hex()
BOXED = ChaCha20Poly1305(KEY).encrypt(NONCE, TEXT, b"").hex()
CT, TAG = BOXED[:-32], BOXED[-32:]
SECOND_BLOCK = Cipher(algorithms.ChaCha20(KEY, b"\1\0\0\0" + NONCE), None).encryptor().update(TEXT)
OKM = HKDF(hashes.SHA256(), 20, NONCE, TEXT).derive(KEY).hex()
ED = ed25519.Ed25519PrivateKey.from_private_bytes(KEY)
ED_PUBLIC, ED_SIGNATURE = ED.public_key().public_bytes_raw().hex(), ED.sign(TEXT).hex()
X = x25519.X25519PrivateKey.from_private_bytes(KEY)
K, N, M = KEY.hex(), NONCE.hex(), TEXT.hex()
PEM = A.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
).decode()


def lines(separator=" = ", **fields):
    return "".join(f"{name}{separator}{value}\n" for name, value in fields.items()) + "\n"


def _cavp(title, *parts):
    return f'#  CAVS 11.0\n#  "{title}" information\n\n' + "".join(parts)


def _kas(result, **changed):
    values = {"QeCAVSx": XB, "QeCAVSy": YB, "deIUT": DA, "QeIUTx": XA, "QeIUTy": YA, "Z": Z}
    return lines(COUNT=0, **values | changed, Result=result)


_SIGNED = {"Msg": M, "Qx": XA, "Qy": YA, "R": R, "S": S}
_AEAD = {"Cipher": "chacha20-poly1305", "Key": K, "IV": N, "Plaintext": M, "Ciphertext": CT}

# Each file's text, its cases' operations with `!` for a rejection, and its count of foreign cases.
FILES = {
    "KeyPair.rsp": (
        _cavp(
            "Key Pair",
            "[P-256]\n\n[B.4.2 Key Pair Generation by Testing Candidates]\nN = 2\n\n",
            lines(d=DA.lstrip("0"), Qx=XA, Qy=YA) + lines(d=DB, Qx=XB, Qy=YB),
            "[K-163]\n\n" + lines(d="1", Qx="2", Qy="3"),
        ),
        "p256_public p256_public",
        1,
    ),
    "PKV.rsp": (
        _cavp(
            "PKV",
            "[P-256]\n\n" + lines(Qx=XA, Qy=YA, Result="P (0 )"),
            lines(Qx=XA, Qy=YB, Result="F (2 - Point not on curve)"),
            lines(Qx=f"1{XA}", Qy=YA, Result="F (1 - Q_x or Q_y out of range)"),
        ),
        "p256_ecdh p256_ecdh! p256_ecdh!",
        0,
    ),
    "SigGen.txt": (
        _cavp("SigVer", "[P-256,SHA-256]\n\n", lines(**_SIGNED, d=DA, k="01")),
        "p256_verify p256_public p256_sign",
        0,
    ),
    "SigVer.rsp": (
        _cavp(
            "SigVer",
            "[P-256,SHA-256]\n\n" + lines(**_SIGNED, Result="P (0 )"),
            "[P-256,SHA-1]\n\n" + lines(**_SIGNED, Result="F (1 - Message changed)"),
            "[P-384,SHA-256]\n\n" + lines(**_SIGNED, Result="P (0 )"),
        ),
        "p256_verify p256_verify!",
        1,
    ),
    "KAS.fax": (
        "#  CAVS 11.0\n#  ECC Validity Test\n\n[EC]\n[Curve selected:  P-256]\n[ED]\n"
        "[Curve selected:  P-384]\n\n[EC - SHA256]\n\n"
        + _kas("P (0 - Correct)")
        + _kas("F (3 - CAVS's Ephemeral public key X fails PKV)", QeCAVSx=XA)
        + _kas("F (8 - Z changed )", Z=XA)
        + _kas("F (5 - IUT's public key X fails PKV)", QeIUTx=XB)
        + "[ED - SHA384]\n\n"
        + _kas("P (0 - Correct)"),
        "p256_public p256_ecdh p256_ecdh! p256_ecdh p256_public p256_ecdh!",
        1,
    ),
    "poly1305_tests.txt": (
        lines(Key=K, Input='"1234"', MAC=Poly1305.generate_tag(KEY, TEXT).hex()),
        "poly1305",
        0,
    ),
    "hmac.txt": (
        "".join(lines(HMAC=sha, Key=K, Input='"1234"', Output=MAC) for sha in ("MD5", "SHA256")),
        "hmac_sha256",
        1,
    ),
    "chacha20_poly1305_tests.txt": (
        lines(": ", KEY=K, NONCE=N, IN='"1234"', AD='""', CT=CT, TAG=TAG),
        "chacha20poly1305 chacha20poly1305_open",
        0,
    ),
    "ecdsa_verify_tests.txt": (
        lines(Curve="P-256", X=XA, Y=YA, Digest=DIGEST, R=R, S=S)
        + lines(Curve="P-256", X=XA, Y=YA, Digest=DIGEST, R=S, S=R, Invalid=""),
        "p256_verify p256_verify!",
        0,
    ),
    "suite.data": (
        f'A hash\ndepends_on:X\nmbedtls_sha256:"{M}":"{DIGEST}"\n\n'
        f'A short tag\nmbedtls_md_hmac:MBEDTLS_MD_SHA256:16:"{K}":"{M}":"{MAC[:32]}"\n\n'
        f'A later block\nchacha20_crypt:"{K}":"{N}":1:"{M}":"{SECOND_BLOCK.hex()}"\n\n'
        f'A forgery\nmbedtls_chachapoly_dec:"{K}":"{N}":"":"{CT}":"{M}":"{K[:32]}"'
        ":MBEDTLS_ERR_CHACHAPOLY_AUTH_FAILED\n\nA self-test\nsha256_selftest:\n",
        "sha256 hmac_sha256 chacha20_xor chacha20poly1305_open!",
        1,
    ),
    "evp.txt": (
        lines(Title="Some tests")
        + lines(Digest="SHA256", Input='"1"', Ncopy=3, Output=hashlib.sha256(b"111").hexdigest())
        + lines(Digest="SHA1", Input='"1"', Output=K[:40])
        + lines(MAC="HMAC", Algorithm="SHA256", Key=K, Input='"1234"', Output=MAC)
        + lines(**_AEAD, Tag=K[:32], Operation="DECRYPT", Result="CIPHERFINAL_ERROR")
        + f"KDF = HKDF\nCtrl.digest = digest:SHA256\nCtrl.IKM = hexkey:{K}\n"
        + f"Ctrl.salt = hexsalt:{N}\nCtrl.info = info:1234\nOutput = {OKM}\n\n"
        + f"PrivateKey = A\n{PEM}\n"
        + lines(DigestVerify="SHA256", Key="A", Input='"1234"', Output=DER.hex())
        + lines(Verify="A", Input=K, Output=DER.hex(), Result="VERIFY_ERROR")
        + lines(PrivateKeyRaw=f"E:ED25519:{K}")
        + lines(OneShotDigestSign="NULL", Key="E", Input=M, Output=ED_SIGNATURE)
        + lines(PrivateKeyRaw=f"X:X25519:{K}")
        + lines(Derive="X", PeerKey="X", SharedSecret=X.exchange(X.public_key()).hex()),
        "sha256 hmac_sha256 chacha20poly1305_open! hkdf_sha256 p256_verify p256_signature_from_der"
        " p256_verify! ed25519_sign x25519",
        1,
    ),
}


def _acvp():
    """Yields each vector set's algorithm, mode and group, and its tests with their answers."""
    yes, no = {"testPassed": True}, {"testPassed": False}
    p256, ed = {"curve": "P-256", "hashAlg": "SHA2-256"}, {"curve": "ED-25519"}
    signed = {"message": M, "qx": XA, "qy": YA, "r": R, "s": S}
    yield "SHA2-256", None, {}, [({"msg": M, "len": 32}, {"md": DIGEST})]
    yield "HMAC-SHA2-256", None, {"macLen": 80}, [({"key": K, "msg": M}, {"mac": MAC[:20]})]
    yield "ECDSA", "sigVer", p256, [(signed, yes), (signed | {"r": S}, no)]
    yield "ECDSA", "keyVer", p256, [({"qx": XA, "qy": YA}, yes), ({"qx": XA, "qy": YB}, no)]
    yield "ECDSA", "keyGen", p256, [({}, {"d": DA, "qx": XA, "qy": YA})]
    yield "ECDSA", "sigGen", p256, [({"message": M}, signed)]
    signed = {"message": M, "q": ED_PUBLIC, "signature": ED_SIGNATURE}
    yield "EDDSA", "sigVer", ed, [(signed, yes), (signed | {"message": K}, no)]
    yield "EDDSA", "sigGen", ed, [({"message": M}, signed)]
    kas = {"domainParameterGenerationMode": "P-256", "scheme": "staticUnified"}
    peer = {"staticPublicServerX": XB, "staticPublicServerY": YB}
    own = {"staticPublicIutX": XA, "staticPublicIutY": YA, "z": Z}
    whole = peer | own | {"staticPrivateIut": DA}
    yield "KAS-ECC-SSC", None, kas, [(peer, own)]
    yield "KAS-ECC-SSC", None, kas | {"testType": "VAL"}, [(whole, yes), (whole | {"z": XA}, no)]


ACVP_CASES = (
    "sha256 hmac_sha256 p256_verify p256_verify! p256_ecdh p256_ecdh! p256_public p256_verify"
    " p256_sign ed25519_verify ed25519_verify! ed25519_verify ed25519_sign p256_ecdh p256_public"
    " p256_ecdh p256_ecdh"
)


def acvp(prompt=True, answers=True):
    """A prompt, its expected results, or with both the internal projection."""
    sets = [{"acvVersion": "1.0"}]
    for number, (algorithm, mode, about, tests) in enumerate(_acvp()):
        group = {"tgId": 1} | ({"testType": "AFT"} | about if prompt else {})
        group["tests"] = [
            {"tcId": index} | (asked if prompt else {}) | (answer if answers else {})
            for index, (asked, answer) in enumerate(tests, 1)
        ]
        sets.append({"vsId": number, "algorithm": algorithm, "mode": mode, "testGroups": [group]})
    return sets
