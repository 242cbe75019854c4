"""The built-in constants."""

from __future__ import annotations

import math
import string
import sys

import numpy as np

from rlite.library.api import LazyValue, define
from rlite.runtime.build import named_list, strings
from rlite.runtime.values import MAX_INTEGER, RList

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


def _machine() -> RList:
    """With the limits of `long double`, if it is longer than `double` here."""
    wide = np.finfo(np.longdouble)
    limits = {
        "eps": float(wide.eps), "neg.eps": float(wide.epsneg), "digits": wide.nmant + 1,
        "rounding": 5, "guard": 0, "ulp.digits": wide.machep, "neg.ulp.digits": wide.negep,
        "exponent": wide.nexp, "min.exp": wide.minexp, "max.exp": wide.maxexp,
    }  # fmt: skip
    extra = {f"longdouble.{name}": limit for name, limit in limits.items()}
    return named_list(_MACHINE | extra if wide.eps < _DOUBLE.epsilon else _MACHINE)


define(__name__, "pi", math.pi)
define(__name__, "T", True)
define(__name__, "F", False)
define(__name__, "letters", strings(list(string.ascii_lowercase)))
define(__name__, "LETTERS", strings(list(string.ascii_uppercase)))
define(__name__, "month.name", strings(_MONTHS))
define(__name__, "month.abb", strings([month[:3] for month in _MONTHS]))
define(__name__, ".Machine", LazyValue(_machine))
