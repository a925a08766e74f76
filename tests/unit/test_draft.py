"""What `saltpan init` drafts for small trees that have the shapes of real ones."""

import re
import tomllib

import pytest

from saltpan._errors import BadFile
from saltpan.catalog import OPERATIONS
from saltpan.manifest import read_manifest
from saltpan.manifest.draft import draft, tree
from saltpan.manifest.draft.source import names_in

HASH = "int crypto_hash(char *h, const char *m, long n)"


def drafted(folder, files, *named):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    made = draft([folder / name for name in named or ["."]], folder, None, OPERATIONS)
    if made.functions:
        (folder / "saltpan.toml").write_text(made.text)
        assert set(read_manifest(folder / "saltpan.toml", OPERATIONS).operations) == {
            *made.functions
        }
    return tomllib.loads(made.text), made


def test_it_follows_symbols_and_includes_through_subfolders(tmp_path):
    files = {
        "api/lib/hash.h": f"{HASH};",
        "api/lib/other.h": "void other(void);",
        "src/inner.h": "extern const int table[];\nvoid mix(void), other(void), wipe(void);\n"
        "#define MIX() step()\nstatic inline void step(void) { mix(); }",
        "src/hash/hash.c": '#include <lib/hash.h>\n#include <string.h>\n#include "inner.h"\n'
        f"{HASH} {{ int local; MIX(); memcpy(h, m, 1); /* other() */ return table[local]; }}",
        "src/mix.c": '#include "inner.h"\nvoid\nmix(void) { wipe(); }',
        "src/table.c": "const int table[] = {1};",
        "src/wipe.S": "FUNCTION wipe\n",
        "src/other.c": "int local;\nvoid other(void) {}",
        "port/memcpy.s": ".global memcpy\n",
        "port/string.h": "",
        "tool.c": "void mix(void) {}\nint main(void) {}",
        "testhash.c": f"{HASH} {{}}",
        "tests/x.c": "int crypto_onetimeauth(void) {}",
    }
    written, made = drafted(tmp_path, files)
    assert sorted(written["sources"]) == [
        "src/hash/hash.c",
        "src/mix.c",
        "src/table.c",
        "src/wipe.S",
    ]
    assert (written["headers"], written["include_dirs"]) == (["api/lib/hash.h"], ["api"])
    assert (list(written["ops"]), "GUESS" in made.text) == (["sha512"], False)


def test_one_of_several_variants_is_chosen_and_marked(tmp_path):
    files = {
        "hash.c": '#if defined(ON_ARM) || defined(ON_AVR)\n#include "arm/fast.c"\n'
        '#else\n#include "hash.small.c"\n#endif\n',
        "arm/fast.c": "int crypto_scalarmult(void) {}",
        "hash.small.c": f"{HASH} {{}}",
        "hash.large.c": f"{HASH} {{}}",
    }
    written, made = drafted(tmp_path, files)
    assert (written["sources"], list(written["ops"])) == (["hash.c"], ["sha512"])
    assert "# GUESS: hash.c, not hash.large.c." in made.text
    assert written["prelude"] == "int crypto_hash(void *, void *, long);\n"
    assert drafted(tmp_path, {}, ".", "hash.large.c")[0]["sources"] == ["hash.large.c"]


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ("#ifdef SPACE\nnamespace SPACE {\n#endif", "#ifdef SPACE\n}\n#endif", True),
        ('#ifdef __cplusplus\nextern "C" {\n#endif', "#ifdef __cplusplus\n}\n#endif", True),
        ("/*\n#if 0\n*/", "", True),
        ("#if 0\n#if 1\n#else", "#endif\n#endif", False),
        ("#ifndef SMALL // why\n#else", "#endif", False),
        ("#if __arm__\n#elif NEVER\n#else", "#endif", True),
        ("#define WANTED 1\n#if WANTED", "#endif", True),
        ("#if defined(__arm__) && \\\n NEVER", "#endif", False),
        ("#endif\nstatic", "", False),
    ],
)
def test_conditions(before, after, found, tmp_path):
    assert bool(drafted(tmp_path, {"a.c": f"{before}\n{HASH} {{}}\n{after}"})[1].functions) == found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_sources_as_people_save_them(encoding, newline, tmp_path):
    text = f'#if 0\nint crypto_scalarmult() {{}}\n#endif\n#include "gone.h" // \xe9\n{HASH} {{}}'
    _, made = drafted(tmp_path, {"a.c": text.replace("\n", newline).encode(encoding)})
    assert (made.functions, made.missing) == ({"sha512": "crypto_hash"}, ["gone.h"])


GUESSES = {
    "void my_x25519(u8 *r, const u8 *their_key, const u8 *my_key)": {
        "x25519": "my_x25519(out, point, scalar)"
    },
    "void Curve25519PublicKey(const key_t secret, key_t pub)": {
        "x25519_base": "Curve25519PublicKey(scalar, out)"
    },
    "API bool ed25519_verify(const u8 *a, size_t n, const u8 b[KEY], const u8 c[64])": {
        "ed25519_verify": {
            "call": "ed25519_verify(message, message_len, public_key, signature)",
            "success": True,
        }
    },
    "void hmac_sha256(const u8 *key, int key_len, const void *in, int len, u8 *mac)": {
        "hmac_sha256": "hmac_sha256(key, key_len, message, message_len, out)"
    },
    "void chacha20(const u8 *key, u32 counter, const u8 *iv, u8 *in, u8 *to, size_t n)": {
        "chacha20_xor": "chacha20(key, 0, nonce, message, out, message_len)"
    },
    "int p256_verify(const u8 *pub, const u8 *hash, size_t hash_len, const u8 *sig)": {
        "p256_verify": {"call": "p256_verify(point, digest, digest_len, signature)", "success": 0}
    },
    "int chachapoly_open(u8 *m, u8 *c, int n, u8 *tag, u8 *ad, int adlen, u8 *iv, u8 *k)": {
        "chacha20poly1305_open": {
            "body": "if (boxed_len < 16) return -1;\nstatus = chachapoly_open(out, boxed, "
            "boxed_len - 16, boxed + boxed_len - 16, aad, aad_len, nonce, key);\n",
            "success": 0,
        }
    },
    "void curve25519_mul(u8 *r, const u8 *a, const u8 *b)": {},
    "void sha256(u8 *out, const u8 *in, size_t n, int is224)": {},
    "void sha512(u8 *out, const u8 *block)": {},
    "void ed25519_verify(const u8 *sig, const u8 *m, size_t n, const u8 *pk)": {},
}


@pytest.mark.parametrize("prototype", GUESSES)
def test_guesses(prototype, tmp_path):
    types = "#define KEY 32\ntypedef unsigned char u8;\ntypedef u8 key_t[KEY];\n"
    files = {"a.h": f"{types}{prototype};", "a.c": f'#include "a.h"\n{prototype} {{}}'}
    written, made = drafted(tmp_path, files)
    assert written["ops"] == GUESSES[prototype]
    assert made.text.count("# GUESS") == len(made.guessed) == len(written["ops"])


def test_a_guess_by_position_says_so(tmp_path):
    _, made = drafted(tmp_path, {"a.c": "void x25519(char *a, const char *b, const char *c) {}"})
    assert "Check that parameter 2 is scalar." in made.text


def test_a_stream_is_guessed(tmp_path):
    steps = ("h_poly1305_final(ctx *c, char *t)", "h_poly1305_init(ctx *c, const char *k)")
    steps += ("h_poly1305_update(ctx *c, const char *p, int n)",)
    header = "typedef struct { int a; } ctx;\n" + "".join(f"void {s};" for s in steps)
    source = '#include "a.h"\n' + "".join(f"void {s} {{}}" for s in steps)
    written, made = drafted(tmp_path, {"a.h": header, "a.c": source})
    assert made.functions == {"poly1305": "h_poly1305_init"}
    assert written["ops"]["poly1305"] == {
        "state": "ctx",
        "init": "h_poly1305_init(state, key)",
        "update": "h_poly1305_update(state, message, message_len)",
        "final": "h_poly1305_final(state, out)",
    }


def defining(*names):
    return {"a.c": "".join(f"int {name}(void) {{}}\n" for name in names)}


@pytest.mark.parametrize("is_tinycrypt", [True, False])
def test_two_libraries_with_the_same_names(is_tinycrypt, tmp_path):
    names = ["uECC_verify", "uECC_valid_public_key", "uECC_secp256r1"]
    if not is_tinycrypt:
        names.append("uECC_sign_deterministic")
    written, _ = drafted(tmp_path, defining(*names))
    assert f"!= {0 if is_tinycrypt else 1})" in written["ops"]["p256_verify"]["body"]
    assert ("avr" in written.get("targets", ["avr"])) != is_tinycrypt


def test_the_prelude_takes_the_place_of_a_random_source(tmp_path):
    files = {
        "a.c": "int p256_generate_random();\nint p256_ecdsa_sign() { p256_generate_random(); }",
        "urandom.c": "int p256_generate_random() {}",
    }
    written, _ = drafted(tmp_path, files)
    assert (written["sources"], "saltpan_random" in written["prelude"]) == (["a.c"], True)


def test_every_recipe_gives_a_valid_manifest(tmp_path):
    recipes = [recipe for family in OPERATIONS.families for recipe in family.recipes]
    for index, recipe in enumerate(recipes):
        code = re.sub("FUNCTION", recipe.functions[0], ";".join(map(str, recipe.entry.values())))
        names = {recipe.functions[0], *names_in(code)[1]}
        _, made = drafted(tmp_path / str(index), defining(*names))
        assert recipe.operation in made.functions.keys() - made.guessed


@pytest.mark.parametrize("limit", ["MOST_FILES", "MOST_BYTES"])
def test_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(tree, limit, 1)
    with pytest.raises(BadFile, match=r"more than 1 source|at most"):
        drafted(tmp_path, {"a.c": "int a;", "b.c": "int b;"})


def test_a_long_chain_of_files(tmp_path):
    files = {f"f{n}.c": f"void f{n + 1}();\nvoid f{n}() {{ f{n + 1}(); }}" for n in range(400)}
    written, _ = drafted(tmp_path, files | {"a.c": f"void f0();\n{HASH} {{ f0(); }}"})
    assert len(written["sources"]) == 401
