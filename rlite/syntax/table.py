"""The lexer's pattern and the LALR table, as Lark makes them from the grammar.

They are kept as plain data in `table.json`, because importing Lark and running its general parser
would take longer than most labs do. `scripts/index.py` rewrites that file.
"""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any

TABLE_FILE = Path(__file__).with_name("table.json")
END = "$END"
NO_TOKEN, BAD_TOKEN = "NO_TOKEN", "BAD_TOKEN"  # what the lexer finds at the end, and at a fault


def _grammar() -> str:
    package = Path(__file__).parent.parent
    path = package / "grammar" / "r.lark"  # where the wheel has it
    return (path if path.exists() else package.parent / "grammar" / "r.lark").read_text("utf-8")


def _checksum(grammar: str) -> int:
    return zlib.crc32(grammar.encode())


class _KeepLayoutTokens:
    """Naming these terminals for a post-lexer stops Lark from dropping them as unused."""

    always_accept = ("NEWLINE", "SEMICOLON", "UNCLOSED")


def _rule(rule: Any) -> list[Any]:
    """The rule's name, its builder if any, whether one part stands for it, and which parts count.

    A part is 0 if it is dropped, 1 if it is kept, and 2 if it is a list to splice in.
    """
    name = str(rule.origin.name)
    parts = [
        int(not part.filter_out) if part.is_term else 1 + part.name.startswith("_")
        for part in rule.expansion
    ]
    builder = None if name.startswith("_") else str(rule.alias or name)
    return [name, builder, bool(rule.options.expand1 and not rule.alias), parts]


def _pattern(lark: Any) -> str:
    """Group 1 is what is ignored before a token, and an empty group after it names its kind.

    With the name last, a kind that does not start with the right character is passed over at once.
    """
    terminals = sorted(lark.terminals, key=lambda t: (-t.priority, -t.pattern.max_width, t.name))
    patterns = {terminal.name: terminal.pattern.to_regexp() for terminal in terminals}
    ignored = "|".join(patterns.pop(name) for name in sorted(lark.ignore_tokens))
    patterns |= {NO_TOKEN: r"\Z", BAD_TOKEN: ""}
    kinds = "|".join(f"(?:{pattern})(?P<{name}>)" for name, pattern in patterns.items())
    return f"((?:{ignored})*+)(?:{kinds})"


def build_table() -> dict[str, Any]:
    """A positive action shifts to that state, and any other reduces by rule `-action`."""
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    grammar = _grammar()
    options: dict[str, Any] = {"postlex": _KeepLayoutTokens(), "maybe_placeholders": False}
    lark: Any = Lark(grammar, parser="lalr", lexer="basic", **options)
    table = lark.parser.parser._parse_table
    # States are numbered from one as they are reached, so that the file is the same each time.
    order = [table.start_states["start"]]
    states = []
    for state in order:
        actions = {}
        for symbol, (kind, target) in sorted(table.states[state].items()):
            if kind is Shift and target not in order:
                order.append(target)
            actions[str(symbol)] = (
                order.index(target) + 1 if kind is Shift else -lark.rules.index(target)
            )
        states.append(actions)
    return {
        "checksum": _checksum(grammar),
        "pattern": _pattern(lark),
        "rules": [_rule(rule) for rule in lark.rules],
        "states": [{}, *states],
        "accept": order.index(table.end_states["start"]) + 1,
    }


def load_table() -> dict[str, Any]:
    table = json.loads(TABLE_FILE.read_bytes())
    return table if table["checksum"] == _checksum(_grammar()) else build_table()
