"""The built-in constants."""

from __future__ import annotations

import math
import string
import sys

from rlite.library.api import define
from rlite.runtime.build import named_list, strings
from rlite.runtime.values import MAX_INTEGER

_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
_DOUBLE = sys.float_info
_MACHINE = {
    "double.eps": _DOUBLE.epsilon,
    "double.neg.eps": _DOUBLE.epsilon / 2,
    "double.xmin": _DOUBLE.min,
    "double.xmax": _DOUBLE.max,
    "double.base": _DOUBLE.radix,
    "double.digits": _DOUBLE.mant_dig,
    "double.rounding": 5,
    "double.guard": 0,
    "double.ulp.digits": 1 - _DOUBLE.mant_dig,
    "double.neg.ulp.digits": -_DOUBLE.mant_dig,
    "double.exponent": 11,
    "double.min.exp": _DOUBLE.min_exp - 1,
    "double.max.exp": _DOUBLE.max_exp,
    "integer.max": MAX_INTEGER,
    "sizeof.long": 8,
    "sizeof.longlong": 8,
    "sizeof.longdouble": 16,
    "sizeof.pointer": 8,
    "sizeof.time_t": 8,
}

define(__name__, "pi", math.pi)
define(__name__, "T", True)
define(__name__, "F", False)
define(__name__, "letters", strings(list(string.ascii_lowercase)))
define(__name__, "LETTERS", strings(list(string.ascii_uppercase)))
define(__name__, "month.name", strings(_MONTHS))
define(__name__, "month.abb", strings([month[:3] for month in _MONTHS]))
define(__name__, ".Machine", named_list(_MACHINE))
