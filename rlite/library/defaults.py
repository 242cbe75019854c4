"""The options and handlers that each command of a session starts with."""

from __future__ import annotations

from rlite.interpreter.conditions import Handler
from rlite.runtime.build import strings
from rlite.runtime.values import Value


class GlobalHandlers(list[Handler]):
    """The calling handlers that surround every top-level command."""


def default_options(interactive: bool) -> dict[str, Value]:
    return {
        "OutDec": ".",
        "add.smooth": True,
        "continue": "+ ",
        "contrasts": strings(("contr.treatment", "contr.poly"), ("unordered", "ordered")),
        "defaultPackages": strings(
            ("datasets", "utils", "grDevices", "graphics", "stats", "methods")
        ),
        "digits": 7,
        "echo": False,
        "encoding": "native.enc",
        "expressions": 5000,
        "keep.source": interactive,
        "max.print": 99999,
        "na.action": "na.omit",
        "nwarnings": 50,
        "papersize": "letter",
        "prompt": "> ",
        "repos": strings(("@CRAN@",), ("CRAN",)),
        "scipen": 0,
        "show.coef.Pvalues": True,
        "show.error.messages": True,
        "show.signif.stars": True,
        "timeout": 60,
        "ts.S.compat": False,
        "ts.eps": 1e-5,
        "useFancyQuotes": True,
        "verbose": False,
        "warn": 0,
        "warning.length": 1000,
        "width": 80,
    }
