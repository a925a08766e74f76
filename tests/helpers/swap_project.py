"""A small repository whose code has a choice of faults, for the tests of scripts and SARIF."""

from support import ready

OP, TARGET = "fe25519_cswap", "cortex-m0"
SOURCE = """#include "swap.h"

void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t bit)
{
    uint8_t mask = (uint8_t)(0u - bit);
    __asm__("" : "+r"(mask));
    for (int i = 0; i < 32; i++) {
        out[i] = (a[i] & ~mask) | (b[i] & mask);
        out[32 + i] = (b[i] & ~mask) | (a[i] & mask);
    }
#if defined(LEAKS)
    touch(a, bit);
#elif defined(WRONG)
    out[0] ^= 1;
#endif
}
"""
HEADER = """#include <stdint.h>
void exchange(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t bit);
static inline void touch(const volatile uint8_t *table, uint8_t index)
{
    (void)table[index];
}
"""
# Where the code leaks, and the call that leads there.
LEAK, CALL = ("my lib/inc/swap.h", 5), ("my lib/swap.c", 12)
KNOWN = f'[[known]]\ntarget = "{TARGET}"\nop = "{OP}"\nkind = "timing"\nreason = "a cache"\n'


def project(root, fault="", bottom=""):
    """Writes the files, and returns the manifest's path. Another folder has namesakes of them."""
    ready(TARGET)
    for folder in (".git", "checks", "my lib/inc", "other"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for file, text in ((CALL[0], SOURCE), (LEAK[0], HEADER)):
        (root / file).write_text(text)
        (root / "other" / file.rpartition("/")[2]).write_text(text)
    manifest = root / "checks" / "saltpan.toml"
    manifest.write_text(
        'name = "swap"\n'
        'sources = ["../my lib/swap.c"]\n'
        'include_dirs = ["../my lib/inc"]\n'
        'headers = ["swap.h"]\n'
        f"defines = {fault.split()}\n"
        f'[ops]\n{OP} = "exchange(out, a, b, *swap)"\n{bottom}\n'
    )
    return manifest
