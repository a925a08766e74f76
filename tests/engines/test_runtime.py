"""The C library and the compiler's helpers that users' code is given, against Python."""

import itertools
import random
import struct

import pytest

from saltpan import Fault
from saltpan.arch.parts import PARTS
from saltpan.engines.session import Session
from support import probe_operation, ready, run_probe, user_code

WIDTHS = (16, 32, 64)
SIZE = 96
# Little-endian operands at 0 and 8, and a count at 16.
ARITHMETIC = """#include <endian.h>
#include <string.h>
#define PUT(x) (word = htole64((U)(x)), memcpy(out, &word, 8), out += 8)
#define FUNCTION(bits) void at##bits(uint8_t *out, const uint8_t *data) { \\
    typedef uint##bits##_t U; typedef int##bits##_t S; \\
    uint64_t word, in[2]; memcpy(in, data, 16); \\
    volatile U a = le64toh(in[0]), b = le64toh(in[1]); int n = data[16]; S product; \\
    PUT(a * (b + 0u)); PUT((a + 0u) << n); PUT(a >> n); PUT((S)a >> n); \\
    if (!data[17]) return; \\
    PUT(a / b); PUT(a % b); PUT((S)a / (S)b); PUT((S)a % (S)b); \\
    PUT(__builtin_mul_overflow((S)a, (S)b, &product)); PUT(product); }
FUNCTION(16) FUNCTION(32) FUNCTION(64)
void probe(uint8_t *out, const uint8_t *data)
{
    (data[18] == 16 ? at16 : data[18] == 32 ? at32 : at64)(out, data);
}
"""
# With clang's -Oz, 32-bit chips call the helpers for shifts too.
BUILDS = [
    ("msp430", {}),
    ("msp430x32", {}),
    ("riscv32", {"opt": "z"}),
    ("mips", {}),
    ("cortex-m0", {"cc": "clang"}),
]
# With no libgcc, the Cortex-M4 has our helpers too, beside floating-point registers.
WITH_ZIG = [
    pytest.param(target, {"cc": "zig", "opt": level}, marks=pytest.mark.slow)
    for target, level in (("cortex-m0", "z"), ("cortex-m4", "s"), ("msp430", "s"), ("riscv32", "z"))
]


def operands(bits):
    generator = random.Random(bits)
    edges = [0, 1, 2, 0xFFFF, 2 ** (bits - 1) - 1, 2 ** (bits - 1), 2**bits - 1]
    values = edges + [generator.getrandbits(size) for size in (bits, bits, bits // 2, 7)]
    return zip(itertools.product(values, repeat=2), itertools.cycle(range(bits)))


def expected(bits, a, b, count):
    x, y = (value - (value >> bits - 1 << bits) for value in (a, b))
    quotient = abs(x) // abs(y) * (1 if x * y >= 0 else -1)
    overflows = not -(2 ** (bits - 1)) <= x * y < 2 ** (bits - 1)
    results = [a * b, a << count, a >> count, x >> count, a // b, a % b, quotient]
    return [value % 2**bits for value in (*results, x - quotient * y, overflows, x * y)]


def call(session, bits, a, b, count, divides):
    data = struct.pack("<QQBBB", a, b, count, divides, bits).ljust(SIZE, b"\0")
    return session.run(probe_operation(SIZE), {"data": data})


@pytest.mark.parametrize(("target", "variant"), BUILDS + WITH_ZIG)
def test_arithmetic(target, variant, tmp_path):
    flags = ("-march=rv32i",) if target == "riscv32" else ()
    code = user_code(tmp_path, {"mine.c": ARITHMETIC}, flags=flags)
    with Session(ready(target, code=code, **variant)) as session:
        for bits in WIDTHS:
            for (a, b), count in operands(bits):
                if b and (a, b) != (2 ** (bits - 1), 2**bits - 1):
                    output = call(session, bits, a, b, count, True).output
                    assert [*struct.unpack_from("<10Q", output)] == expected(bits, a, b, count)


@pytest.mark.parametrize(("target", "variant"), BUILDS[:4] + WITH_ZIG[1:2])
def test_only_division_takes_a_time_that_depends_on_the_data(target, variant, tmp_path):
    code = user_code(tmp_path, {"mine.c": ARITHMETIC})
    with Session(ready(target, code=code, **variant)) as session:
        for bits, count in itertools.product(WIDTHS, (0, 15)):
            runs = (call(session, bits, *pair, count, False) for pair, _ in operands(bits))
            assert len({run.trace for run in runs}) == 1, bits
        assert len({call(session, 64, a, 3, 0, True).trace for a in (5, 7)}) == 2


WIDE_PRODUCT = """#include <stdint.h>
#include <string.h>
void probe(uint8_t *out, const uint8_t *data)
{
    uint64_t x[2];
    memcpy(x, data, 16);
    x[0] *= x[1];
    memcpy(out, x, 8);
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m23"])
def test_our_64_bit_product_branches_for_the_operands_that_libgccs_does(target, tmp_path):
    code, generator = user_code(tmp_path, {"mine.c": WIDE_PRODUCT}), random.Random(1)
    pairs = [(0, 0), (2**64 - 1, 2**64 - 1)]
    pairs += [(generator.getrandbits(64), generator.getrandbits(64)) for _ in range(200)]

    def takes_the_path_of_zero(cc):
        with Session(ready(target, code=code, cc=cc)) as session:
            traces = [call(session, 64, *pair, 0, False).trace for pair in pairs]
        return [trace == traces[0] for trace in traces]

    with_libgcc = takes_the_path_of_zero(None)
    assert not all(with_libgcc)
    assert takes_the_path_of_zero("zig") == with_libgcc


STRINGS = """#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
void never_called(uint32_t x) { printf("%" PRIx32, x); free(malloc(1)); }
#define SIGN(x) (*out++ = (x) > 0 ? '+' : (x) < 0 ? '-' : '0')
void probe(uint8_t *out, const uint8_t *data)
{
    char text[16];
    const char *in = (const char *)data;
    struct { char bytes[70]; } big = {{0}}, copy;
    assert(CHAR_BIT == 8 && data[0]);
    memset(big.bytes, '.', data[15]);
    __asm__ volatile("" : : "r"(&big), "r"(&copy) : "memory");
    copy = big;
    __asm__ volatile("" : : "r"(&copy) : "memory");
    memcpy(out, copy.bytes, 4);
    strcat(strcpy(text, in), in + 3);
    memmove(text + 1, text, 8);
    memmove(text + 4, text + 5, 4);
    strncpy((char *)out + 4, text, 10);
    out += 14;
    SIGN(memcmp(in, in + 3, 2)); SIGN(memcmp(in + 6, in, 1)); SIGN(memcmp(in, in + 3, 1));
    SIGN(strcmp(in + 3, in + 1)); SIGN(strcmp(in, in)); SIGN(strncmp(in, in + 3, 1));
    *out++ = '0' + strlen(in);
    *out++ = '0' + (strchr(in, 'a') - in);
    *out++ = '0' + (strrchr(in, 'a') - in);
    *out++ = memchr(in, 'c', 2) ? 'y' : 'n';
    *out++ = toupper(in[1]);
    *out++ = '0' + abs(-data[15]) + div(data[15], 2).rem;
}
"""


@pytest.mark.parametrize(
    ("target", "variant"), [("host", {}), ("avr", {}), ("cortex-m0", {}), *BUILDS[::3], BUILDS[4]]
)
def test_strings(target, variant, tmp_path):
    code = user_code(tmp_path, {"mine.c": STRINGS}, flags=("-fno-builtin",))
    data = b"abcad\0\xff".ljust(15, b"\0") + b"\3" + bytes(16)
    output = run_probe(ready(target, code=code, **variant), data).output
    assert output[:26] == b"...\0aabcdad\0\0\0" + b"-+0-00" + b"503nB4"


def test_comparing_stops_early_and_copying_does_not(tmp_path):
    source = """#include <string.h>
    void probe(unsigned char *out, const unsigned char *data) {
        if (data[15]) *out = memcmp(data, "abc", 3);
        else memmove(memset(memcpy(out, data, 9), data[0], 5), data, 3);
    }"""
    setup = ready("cortex-m0", code=user_code(tmp_path, {"a.c": source}, flags=("-fno-builtin",)))
    for last, paths in ((b"\0", 1), (b"\1", 2)):
        runs = [run_probe(setup, text.ljust(15, b"\0") + last) for text in (b"abx", b"xxx")]
        assert len({run.trace for run in runs}) == paths


STOPS = """#include <assert.h>
#include <stdlib.h>
void probe(unsigned char *out, const unsigned char *data)
{
    if (data[0] == 1) abort();
    if (data[0] == 2) exit(0);
    assert(data[0] != 3);
    *out = 7;
}
"""
ENGINES = [
    (name, engine)
    for name in ("host", "avr", "cortex-m0", "msp430", "riscv32", "mips")
    for engine in PARTS[name].engines
]


@pytest.mark.parametrize(("target", "engine"), ENGINES)
def test_giving_up_is_a_crash(target, engine, tmp_path):
    code = user_code(tmp_path, {"mine.c": STOPS})
    with Session(ready(target, engine=engine, code=code)) as session:
        for way, name in enumerate(("abort", "exit", "abort|__assert"), 1):
            with pytest.raises(Fault, match=None if target == "host" else f"in ({name})") as caught:
                session.run(probe_operation(1), {"data": bytes([way])})
            assert caught.value.kind == "crash"
        assert session.run(probe_operation(1), {"data": b"\0"}).output == b"\7"
