"""A stream cipher as an operation whose output can overlap its input in any way."""

from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Output, Signature
from saltpan.spec._encoding import decode

LENGTH = 300


def xor_anywhere(cipher, nonce_size, call, encrypt):
    """The message lies 128 bytes into a buffer, and its ciphertext `place` bytes.

    `call` is C that encrypts `from` into `to`, starting at the block `first`, and is true if it
    succeeded. `encrypt(key, nonce, first, message)` is its specification.
    """
    return Operation(
        f"{cipher}_anywhere",
        Signature(
            Input("key", 32, secret=True),
            Input("nonce", nonce_size, secret=False),
            Input("block", 8, secret=False),
            Input("place", 1, secret=False),
            Input("message", LENGTH, secret=True),
            Output(LENGTH),
        ),
        f"""
        uint32_t space[{(256 + LENGTH) // 4}];
        uint8_t *from = (uint8_t *)space + 128, *to = (uint8_t *)space + *(const uint8_t *)place;
        harness_copy(from, message, {LENGTH});
        uint64_t first = harness_uint64(block);
        if ({call}) {{
            harness_copy(out, to, {LENGTH});
        }}
        """,
        lambda key, nonce, block, place, message: encrypt(key, nonce, decode(block), message),
        list,
    )
