"""With -flto a user's sources are optimised together, and never into the adapter."""

import json

import pytest

from own_code import check
from saltpan import BuildError
from saltpan.binary import lines
from support import SPECIMENS, WITH_C, probe_operation, ready, run_probe, user_code

RISCV_GCC = "riscv64-unknown-elf-gcc"
BUILDS = [
    *((target, None) for target in WITH_C),
    *((target, "clang") for target in WITH_C if target.startswith(("host", "avr", "cortex"))),
    ("riscv32", RISCV_GCC),
]
ONE_OF_EACH = [("host", None), ("avr", None), ("cortex-m4", None), ("cortex-m0", "clang")]

FILES = {
    "outer.c": """#include <stdint.h>
uint8_t inner(uint8_t), overridden(void);
extern const uint8_t table[2];
void probe(uint8_t *out, const uint8_t *data) {
    out[0] = inner(data[0]);
    out[1] = overridden();
    out[2] = table[data[1]];
}
""",
    "inner.c": """#include <stdint.h>
__attribute__((weak)) uint8_t overridden(void) { return 1; }
uint8_t inner(uint8_t x) { static volatile uint8_t y = 0x5a; return x ^ y; }
""",
    "table.c": "const unsigned char table[2] = {7, 8};\n",
    "unused.c": "int nowhere(void); int unused(void) { return nowhere(); }\n",
    "strong.c": "unsigned char overridden(void) { return 2; }\n",
    "empty.S": "",
}


def assert_optimised_together(folder, target, cc, flags):
    code = user_code(folder, FILES, flags=flags)
    setup = ready(target, code=code, cc=cc)
    assert run_probe(setup, bytes([3, 1, 0, 0])).output[:3] == bytes([3 ^ 0x5A, 2, 8])
    program = setup.build(probe_operation(4))
    assert {path.name for path in program.linked_sources} == set(FILES) - {"unused.c", "empty.S"}
    assert "inner" not in program.image.symbols
    (inlined, *_) = (start for start, _, place in lines.table(program.path) if place == "inner.c:3")
    assert program.image.function_at(inlined) == "probe"
    if target != "host":
        assert inlined in program.layout.code
    if not target.startswith("msp430"):  # whose firmware has only line tables
        assert program.image.frames_at(inlined) == [("inner", "inner.c:3"), ("probe", "outer.c:5")]


@pytest.mark.parametrize(("target", "cc"), BUILDS)
@pytest.mark.slow_unless(target="cortex-m0")
def test_sources_are_optimised_together(target, cc, tmp_path):
    assert_optimised_together(tmp_path, target, cc, ("-flto",))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "cc", "flags"),
    [
        ("host", "clang", "-flto=thin"),
        ("cortex-m4", "clang", "-O3 -flto=thin"),
        ("riscv32", None, "-Oz -flto=thin"),
        ("cortex-m4", None, "-flto=auto -ffat-lto-objects -Wa,-mimplicit-it=always"),
        ("avr", None, "@{folder}/options"),
    ],
)
def test_other_ways_to_ask(target, cc, flags, tmp_path):
    (tmp_path / "options").write_text("-O2 '-flto' -Wl,-Map=mine.map -T mine.ld -lmine")
    assert_optimised_together(tmp_path, target, cc, tuple(flags.format(folder=tmp_path).split()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "cc"),
    [
        ("cortex-m0", None),
        ("cortex-m0", "clang"),
        ("msp430", None),
        ("riscv32", None),
        ("riscv32", RISCV_GCC),
    ],
)
def test_the_branch_that_it_adds_is_caught(target, cc, tmp_path):
    def checked(flags):
        sources = [str(SPECIMENS / "lto" / name) for name in ("flag.c", "swap.c")]
        (tmp_path / "mine.toml").write_text(
            f'sources = {json.dumps(sources)}\nheaders = ["swap.h"]\nflags = "{flags}"\n'
            'ops.fe25519_cswap = "swap_if(out, a, b, *swap)"\n'
        )
        return check(tmp_path / "mine.toml", target, "--cases", 3, *(["--cc", cc] if cc else []))

    assert checked("-flto -fno-lto").status == 0
    caught = checked("-flto")
    assert (caught.status, caught.kinds) == (1, {"timing"})
    assert "a branch depends on a secret" in caught.text
    assert "in swap_if, swap.c:13" in caught.text


@pytest.mark.slow
@pytest.mark.parametrize(("target", "cc"), ONE_OF_EACH)
def test_cxx_and_the_helpers_that_the_compiler_calls(target, cc, tmp_path):
    files = {
        "a.h": "#include <stdint.h>\nstruct A { A(); virtual uint8_t f(uint64_t); uint8_t n; };\n"
        "extern A a; void probe(uint8_t *, const uint8_t *);",
        "a.cpp": '#include "a.h"\nA a; A::A() : n(5) {}\n'
        "uint8_t A::f(uint64_t x) { return (x << 40) / n >> 40; }",
        "b.cpp": '#include "a.h"\n#include <string.h>\n'
        "void probe(uint8_t *o, const uint8_t *d) { memset(o, a.f(d[0]), d[1]); }",
    }
    code = user_code(tmp_path, files, headers=("a.h",), cxx=True, prelude="", flags=("-flto",))
    assert run_probe(ready(target, code=code, cc=cc), bytes([30, 2])).output == bytes([6, 6])


@pytest.mark.slow
def test_a_file_that_inline_assembly_includes_is_not_stale(tmp_path):
    source = """__asm__(".section .rodata.v\\n.global v\\nv: .incbin \\"v.bin\\"\\n.text");
extern const char v[];
void probe(unsigned char *out, const unsigned char *data) { *out = *v; }
"""
    setup = ready("cortex-m0", code=user_code(tmp_path, {"a.c": source}, flags=("-flto",)))
    for value in (b"1", b"2"):
        (tmp_path / "v.bin").write_bytes(value)
        assert run_probe(setup, b"\0").output == value


@pytest.mark.slow
def test_code_that_links_only_with_it_still_names_its_sources(tmp_path):
    files = {
        "a.c": "int on(void), nowhere(void);\n"
        "void probe(char *out, char *data) { *out = on() ? nowhere() : *data; }",
        "b.c": "int on(void) { return 0; }",
    }
    setup = ready("cortex-m0", code=user_code(tmp_path, files, flags=("-flto",)))
    assert setup.build(probe_operation()).linked_sources == (tmp_path / "a.c",)


@pytest.mark.slow
@pytest.mark.parametrize(("target", "cc"), ONE_OF_EACH)
def test_a_prelude_never_loses_to_a_weak_function(target, cc, tmp_path):
    files = {name: text for name, text in FILES.items() if name != "strong.c"}
    prelude = f"void probe(uint8_t *, const uint8_t *); {FILES['strong.c']}"
    setup = ready(target, code=user_code(tmp_path, files, prelude=prelude, flags=("-flto",)), cc=cc)
    if cc == "clang":
        assert run_probe(setup).output[1] == 2
    else:
        with pytest.raises(BuildError, match=r"replaces overridden, which is weak in inner\.c"):
            run_probe(setup)


@pytest.mark.parametrize("flags", ["-emit-llvm", "-Xclang -emit-llvm-bc"])
def test_flags_that_would_merge_the_adapter_are_refused(flags, tmp_path):
    code = user_code(tmp_path, {"a.c": "void probe(void) {}"}, flags=tuple(flags.split()))
    with pytest.raises(BuildError, match="could be merged into it"):
        ready("riscv32", code=code).build(probe_operation())
