"""How `saltpan init` finds and calls Salsa20 in other libraries."""

from saltpan.catalog.common.recipes import call, nacl_names, stream
from saltpan.model.family import InitRecipe

_XOR = call("out, message, message_len, nonce, key")
_CIFRA = stream(
    "cf_salsa20_ctx",
    "cf_salsa20_init(state, key, 32, nonce)",
    "FUNCTION(state, message, out, message_len)",
)

RECIPES = (
    InitRecipe(
        "hsalsa20",
        ("crypto_core_hsalsa20",),
        call('out, input, key, (const uint8_t *)"expand 32-byte k"'),
    ),
    InitRecipe("salsa20_xor", ("crypto_stream_salsa20_xor",), _XOR),
    InitRecipe("salsa20_xor", ("cf_salsa20_cipher",), _CIFRA),
    InitRecipe("xsalsa20_xor", nacl_names("stream", "xsalsa20", "_xor"), _XOR),
)
FUNCTION_NAMES = {
    "hsalsa20": r"hsalsa",
    "salsa20_xor": r"^(?!.*poly).*(?<![xh])salsa(20)?(_|$)",
    "xsalsa20_xor": r"^(?!.*poly).*xsalsa",
}
