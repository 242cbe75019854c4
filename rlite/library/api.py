"""What nearly every library module needs to declare a function, in one import."""

from rlite.interpreter.builtin import Invisible, LazyValue, builtin, define, generic, method
from rlite.interpreter.dispatch import Dispatch
from rlite.interpreter.parameters import (
    Between,
    Caller,
    Choice,
    Count,
    DataFrame,
    Doubles,
    Integers,
    Lazy,
    LazyDots,
    Logicals,
    MatchedCall,
    Quoted,
    Strings,
    Subscripts,
    ThisCall,
)
from rlite.runtime.code import MISSING, Missing
from rlite.runtime.console import Console
from rlite.runtime.environment import Dots, Environment, Promise
from rlite.runtime.errors import RError, not_supported
from rlite.runtime.evaluator import Evaluator, option, warn
from rlite.runtime.values import Value

__all__ = [
    "MISSING", "Between", "Caller", "Choice", "Console", "Count", "DataFrame", "Dispatch", "Dots",
    "Doubles", "Environment", "Evaluator", "Integers", "Invisible", "Lazy", "LazyDots", "LazyValue",
    "Logicals", "MatchedCall", "Missing", "Promise", "Quoted", "RError", "Strings",
    "Subscripts", "ThisCall", "Value", "builtin", "define", "generic", "method", "not_supported",
    "option", "warn",
]  # fmt: skip
