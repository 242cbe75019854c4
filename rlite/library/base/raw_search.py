"""Finding a pattern among bytes."""

from __future__ import annotations

from itertools import islice
from typing import Annotated

from rlite.library.api import Between, Value, builtin
from rlite.library.base.regex_syntax import known_pattern
from rlite.library.base.text_values import raw_vector
from rlite.runtime.build import integers
from rlite.runtime.coerce import as_strings
from rlite.runtime.letters import encoded
from rlite.runtime.values import Raw, RList


def _letters(x: Value) -> str:
    """A letter for each byte."""
    return (x.data.tobytes() if isinstance(x, Raw) else encoded("".join(as_strings(x)[:1]))).decode(
        "latin-1"
    )


@builtin(
    "grepRaw(pattern, x, offset = 1L, ignore.case = FALSE, value = FALSE, fixed = FALSE,"
    " all = FALSE, invert = FALSE)"
)
def grep_raw(
    pattern: Value, x: Value, offset: Annotated[int, Between(1, 2**31)], ignore_case: bool,
    value: bool, fixed: bool, all_: bool, invert: bool,
) -> Value:  # fmt: skip
    """Where a pattern first matches in a raw vector, or everywhere that it does; or those bytes."""
    text = _letters(x)
    compiled = known_pattern(_letters(pattern), False, fixed, ignore_case).compiled
    spans = [
        match.span() for match in islice(compiled.finditer(text, offset - 1), None if all_ else 1)
    ]
    if not value:
        return integers([start + 1 for start, _ in spans])
    data = text.encode("latin-1")
    if invert:
        edges = [0, *(edge for span in spans for edge in span), len(data)]
        return raw_vector(b"".join(data[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)))
    parts = [data[start:end] for start, end in spans]
    return RList(list(map(raw_vector, parts))) if all_ else raw_vector(b"".join(parts))
