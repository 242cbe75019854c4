"""R code for a value, laid out as R's `deparse` does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.runtime.build import boxed
from rlite.runtime.code import MISSING, Call, Closure, Function, Symbol
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.environment import Environment, Promise
from rlite.runtime.formal import slots_of
from rlite.runtime.letters import encoded
from rlite.runtime.number_text import complex_text, number_text
from rlite.runtime.values import (
    NA_INTEGER,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    Raw,
    RList,
    RObject,
    Value,
    is_real_na,
)
from rlite.syntax.literals import is_valid_name, quote_name, quote_string
from rlite.syntax.precedence import (
    POSTFIX,
    RIGHT_TO_LEFT,
    is_integer_run,
    needs_parentheses,
    operator_level,
)

_UNSPACED = frozenset(("/", "^", ":", "%%", "%/%", "$", "@", "::", ":::"))
# R's primitives that are called like functions. An `if` among their arguments stays on one line.
BASIC_FUNCTIONS = frozenset(
    "c list length names dim class unclass attr attributes invisible sum prod min max range all any"
    " abs sqrt exp floor ceiling cos sin tan cumsum cumprod is.na is.null is.numeric as.numeric"
    " as.double as.integer as.character seq_len seq_along return switch quote substitute missing"
    " on.exit call expression rep log round signif UseMethod".split()
)
_TYPED_NA = {Integer: "NA_integer_", Double: "NA_real_", Character: "NA_character_"}


class Options(NamedTuple):
    """The choices of `.deparseOpts`."""

    keep_integer: bool = True
    keep_na: bool = True
    show_attributes: bool = True
    nice_names: bool = True
    quote_expressions: bool = False
    all_digits: bool = False
    backtick: bool = True


DEFAULT = Options()
PLAIN = Options(keep_integer=False, keep_na=False, show_attributes=False)


class _EnoughError(Exception):
    """As many lines as were asked for are written."""


def is_block(x: Value) -> bool:
    return isinstance(x, Call) and x.head == "{"


class _Writer:
    def __init__(self, cutoff: int, options: Options, max_lines: int) -> None:
        self.cutoff, self.options, self.max_lines = cutoff, options, max_lines
        self.lines: list[str] = []
        self.pieces: list[str] = []
        self.width = self.indent = self.blocks = self.lists = 0

    def write(self, text: str) -> None:
        if not self.pieces:
            text = " " * (4 * min(self.indent, 4) + 2 * max(self.indent - 4, 0)) + text
        self.pieces.append(text)
        self.width += len(text) if text.isascii() else len(encoded(text))  # R counts bytes

    def new_line(self) -> None:
        self.lines.append("".join(self.pieces))
        self.pieces, self.width = [], 0
        if len(self.lines) == self.max_lines:
            raise _EnoughError

    def wrap(self, indented: bool) -> bool:
        """Start a new line if this one is full, indented once; say whether it is indented."""
        if self.width <= self.cutoff:
            return indented
        self.indent += not indented
        self.new_line()
        return True

    def value(self, x: Any) -> None:
        if x is None:
            self.write("NULL")
        elif isinstance(x, Symbol):
            name = quote_name(x.name) if self.options.backtick else x.name
            self.write(f"quote({name})" if self.options.quote_expressions and name else name)
        elif isinstance(x, Promise):
            self.value(x.expr)
        elif isinstance(x, Environment):
            self.write("<environment>")
        elif isinstance(x, Call):
            self.language(x)
        elif isinstance(x, Closure):
            self.structure(x, False, lambda: self.closure(x))
        elif isinstance(x, Function):
            self.write(f'.Primitive("{getattr(x, "name", "")}")')
        elif isinstance(x, RList):
            inline = self.inline_names(x)
            self.structure(x, inline is not None, lambda: self.list(x, inline))
        elif isinstance(vector := boxed(x), Atomic):
            is_run = isinstance(vector, Integer) and is_integer_run(vector)
            inline = None if is_run else self.inline_names(vector)
            self.structure(vector, inline is not None, lambda: self.atomic(vector, inline))
        else:
            self.write(f"new({quote_string(x.classes[0] if x.classes else 'S4')}")
            for name, slot in slots_of(x).items():
                self.write(f", {quote_name(name)} = ")
                self.value(slot)
            self.write(")")

    def inline_names(self, x: Any) -> Any:
        """The names, if they can be written as `c(a = 1)`."""
        if x.names is None or not len(x):
            return None
        names = x.names.tolist()
        if None in names or not any(names) or not self.options.nice_names:
            return None
        is_argument = isinstance(x, Atomic) and ("recursive" in names or "use.names" in names)
        return None if is_argument else names

    def structure(self, x: RObject, named_inline: bool, write_body: Callable[[], None]) -> None:
        attrs = {k: v for k, v in (x.attrs or {}).items() if k != "srcref"}
        if named_inline:
            attrs.pop("names", None)  # a one-way table keeps them in its dimnames
        if not attrs or not self.options.show_attributes:
            write_body()
            return
        self.write("structure(")
        write_body()
        for name, value in attrs.items():
            self.write(f", {name if is_valid_name(name) else quote_string(quote_name(name))} = ")
            if isinstance(value, RowNumbers):
                compact = [NA_INTEGER, -len(value)] if len(value) else []
                value = Integer(np.array(compact, dtype=np.int32))
            elif (
                name == "row.names"
                and isinstance(value, Integer)
                and len(value) > 2
                and np.array_equal(value.data, np.arange(len(value)) + 1)
            ):
                value = Integer(np.array([NA_INTEGER, len(value)], dtype=np.int32))
            self.value(value)
        self.write(")")

    def item_texts(self, x: Atomic) -> list[str]:
        options = self.options
        limit = self.max_lines * self.cutoff if self.max_lines > 0 else len(x)
        items = x.data[:limit].tolist()
        missing = is_real_na(x.data) if isinstance(x, Double) else x.na_mask()
        na = _TYPED_NA.get(x.plain, "NA") if options.keep_na and missing.all() else "NA"
        write: Callable[[Any], str]
        if isinstance(x, Character):
            write = quote_string
        elif isinstance(x, Double):
            write = self.number
        elif isinstance(x, Integer):
            write = ("{}L" if options.keep_integer else "{}").format
        elif isinstance(x, Logical):
            write = ("FALSE", "TRUE").__getitem__
        else:
            write = "0x{:02x}".format if isinstance(x, Raw) else complex_text
        return [na if gone else write(item) for item, gone in zip(items, missing, strict=False)]

    def number(self, number: float) -> str:
        text = number_text(number)
        if self.options.all_digits and number == number and float(text) != number:
            return number_text(number, 17)
        return text

    def atomic(self, x: Atomic, names: Sequence[str] | None) -> None:
        if not len(x):
            self.write(f"{'numeric' if isinstance(x, Double) else x.kind}(0)")
            return
        if isinstance(x, Integer) and names is None and is_integer_run(x):
            self.write(f"{int(x.data[0])}:{int(x.data[-1])}")
            return
        joined = len(x) > 1 or names is not None
        opening = "c(" if joined else ""
        if isinstance(x, Raw):
            opening = f"as.raw({opening}"
        self.write(opening)
        for place, text in enumerate(self.item_texts(x)):
            if names is not None and names[place]:
                self.write(f"{quote_name(names[place])} = ")
            self.write(text + ", " if place < len(x) - 1 else text)
            if len(x) > 1 and self.width > self.cutoff:
                self.new_line()
        self.write(")" * opening.count("("))

    def list(self, x: RList, names: Sequence[str] | None) -> None:
        self.write(f"{x.kind}(")
        options = self.options
        if x.kind == "expression":
            self.options = options._replace(quote_expressions=False)
        indented = False
        self.lists += 1
        for place, item in enumerate(x.data):
            self.write(", " if place else "")
            indented = self.wrap(indented)
            if names is not None and names[place]:
                self.write(f"{quote_name(names[place])} = ")
            self.value(item)
        self.lists -= 1
        self.indent -= indented
        self.options = options
        self.write(")")

    def arguments(self, items: Sequence[tuple[str | None, Any]], formals: bool = False) -> None:
        indented = False
        for place, (name, item) in enumerate(items):
            if name:
                is_bare = formals and item is MISSING
                self.write(quote_name(name) if is_bare else f"{quote_name(name)} = ")
            self.operand(item, isinstance(item, Call) and item.head == "=" and len(item.args) == 2)
            if place < len(items) - 1:
                self.write(", ")
                indented = self.wrap(indented)
        self.indent -= indented

    def closure(self, x: Closure) -> None:
        options, self.options = self.options, self.options._replace(quote_expressions=False)
        self.write("function (")
        self.arguments(list(x.formals.items()), formals=True)
        self.write(") ")
        self.new_line()
        self.value(x.definition.body)
        self.options = options

    def language(self, call: Call) -> None:
        options = self.options
        quoted = options.quote_expressions and call.head != "~"
        self.options = options._replace(quote_expressions=False)
        self.write("quote(" * quoted)
        if call.attrs and call.head != "~":
            self.structure(call, False, lambda: self.call(call))
        else:
            self.call(call)
        self.write(")" * quoted)
        self.options = options

    def operand(self, x: Value, parenthesised: bool) -> None:
        self.write("(" if parenthesised else "")
        self.value(x)
        self.write(")" if parenthesised else "")

    def call(self, call: Call) -> None:
        name, args = call.head, call.args
        if (level := operator_level(call)) is not None:
            self.operator(str(name), args, level)
        elif name in ("[", "[[") and args:
            self.operand(args[0], needs_parentheses(args[0], POSTFIX, True))
            self.write(name)
            self.arguments(call.items()[1:])
            self.write("]" * len(name))
        elif name is None or not self.control(name, args):
            function = call.function
            if name is not None:
                self.write(quote_name(name))
            else:
                is_loose = isinstance(function, Closure)
                self.operand(function, is_loose or needs_parentheses(function, POSTFIX, True))
            self.write("(")
            self.lists += name in BASIC_FUNCTIONS
            self.arguments(call.items())
            self.lists -= name in BASIC_FUNCTIONS
            self.write(")")

    def operator(self, name: str, args: Sequence[Value], level: int) -> None:
        backward = name in RIGHT_TO_LEFT
        indented = False
        if len(args) == 2:
            self.operand(args[0], needs_parentheses(args[0], level, True, backward))
        if len(args) == 1 or name in _UNSPACED:
            self.write(name)
        else:
            self.write(f" {name} ")
            indented = not backward and self.wrap(False)
        self.operand(args[-1], needs_parentheses(args[-1], level, False, backward))
        self.indent -= indented

    def sequence(self, *parts: Any) -> None:
        """Text and values by turns."""
        for place, part in enumerate(parts):
            (self.value if place % 2 else self.write)(part)

    def control(self, name: str, args: Sequence[Any]) -> bool:
        """Write a call that has syntax of its own; False if it is not one."""
        count = len(args)
        if name == "{":
            self.write("{")
            self.blocks += 1
            self.indent += 1
            self.new_line()
            for statement in args:
                self.value(statement)
                self.new_line()
            self.indent -= 1
            self.blocks -= 1
            self.write("}")
        elif name == "(" and count == 1:
            self.operand(args[0], True)
        elif name == "if" and count in (2, 3):
            self.conditional(args)
        elif name == "for" and count == 3:
            self.sequence("for (", args[0], " in ", args[1], ") ", args[2])
        elif name == "while" and count == 2:
            self.sequence("while (", args[0], ") ", args[1])
        elif name == "repeat" and count == 1:
            self.sequence("repeat ", args[0])
        elif name in ("break", "next") and not count:
            self.write(name)
        elif name == "function" and count >= 2 and (args[0] is None or isinstance(args[0], RList)):
            self.write("function(")
            self.arguments([] if args[0] is None else args[0].items(), formals=True)
            self.sequence(") ", args[1])
        else:
            return False
        return True

    def conditional(self, args: Sequence[Value]) -> None:
        self.sequence("if (", args[0], ") ")
        in_block = self.blocks > 0 and not self.lists
        own_line = in_block and not is_block(args[1])
        if own_line:
            self.new_line()
        self.indent += own_line
        self.value(args[1])
        self.indent -= own_line
        if len(args) == 3:
            if in_block:
                self.new_line()
            self.sequence("else " if in_block else " else ", args[2])


def deparse(
    x: Value, cutoff: int = 60, options: Options = DEFAULT, max_lines: int = -1
) -> list[str]:
    """Lines of code; a line breaks at the first chance after `cutoff` characters."""
    writer = _Writer(cutoff, options, max_lines)
    try:
        writer.value(x)
        writer.new_line()
    except _EnoughError:
        pass
    return writer.lines


def deparse_line(x: Value) -> str:
    """The code on one line; a lone name has no backticks."""
    return x.name if isinstance(x, Symbol) else " ".join(deparse(x, 500))
