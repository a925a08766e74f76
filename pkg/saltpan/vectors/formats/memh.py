"""Words in hex, one to a line, for Verilog's $readmemh."""

from collections.abc import Iterable, Iterator

from saltpan.spec._encoding import pieces
from saltpan.vectors.formats.style import RESULT_CODES, Style, caption
from saltpan.vectors.source import FORMAT, MARK
from saltpan.vectors.vector import Vector


def _introduction(style: Style, number_words: int) -> list[str]:
    [operation] = style.operations
    word = style.word_bits // 8

    def extent(size: int | None, length: str) -> str:
        return f"{length} bytes" if size is None else f"{size} bytes in {-(-size // word)} word(s)"

    first = "least" if style.byte_order == "little" else "most"
    number = f"a number in {number_words} word(s)"
    codes = ", ".join(f"{code} {name}" for name, code in RESULT_CODES.items())
    rows = [("result", f"{number}: {codes}; or 0 after the last case")]
    if operation.message:
        rows.append((f"{operation.message}_len", number))
    rows.append(("expected_len", number))
    rows += [(item.name, extent(item.size, f"{item.name}_len")) for item in operation.inputs]
    size = None if operation.output_has_message else operation.output_size
    rows.append(("expected", extent(size, "expected_len") + "; zero if the case is rejected"))
    return [
        f"{MARK} {FORMAT}: {operation.name}",
        f"source: {style.source}",
        f"Words have {style.word_bits} bits, and a word's first byte is its {first} significant.",
        f"A number's first word is its {first} significant too.",
        "Each field starts a word, and zero bytes follow it up to the end of its last. A case is:",
        *(f"  {name:<14}{text}" for name, text in rows),
    ]


def _comment(text: str) -> str:
    return f"// {text.encode('ascii', 'backslashreplace').decode()}\n"


def write(vectors: Iterable[Vector], style: Style) -> Iterator[str]:
    [operation] = style.operations
    word = style.word_bits // 8
    # A number has at least 32 bits.
    number_words = -(-4 // word)

    def number(value: int) -> bytes:
        return value.to_bytes(number_words * word, style.byte_order)

    def words(data: bytes) -> Iterator[str]:
        for piece in pieces(data + bytes(-len(data) % word), word):
            yield (piece[::-1] if style.byte_order == "little" else piece).hex() + "\n"

    yield from map(_comment, _introduction(style, number_words))
    count, total = 0, number_words
    for count, vector in enumerate(vectors, 1):
        size = operation.output_length(vector.inputs)
        lengths = [len(vector.inputs[operation.message])] if operation.message else []
        numbers = map(number, (RESULT_CODES[vector.result], *lengths, size))
        fields = (*numbers, *vector.inputs.values(), vector.expected or bytes(size))
        lines = [line for data in fields for line in words(data)]
        total += len(lines)
        yield _comment(caption(count, vector)) + "".join(lines)
    yield _comment(f"The end: {count} cases, and {total} words in all.")
    yield from words(number(0))
