"""Running medians, and Tukey's smoothers that are made of them."""

from __future__ import annotations

import sys

import numpy as np

from rlite.estimation.smoothing import resistant
from rlite.library.api import (
    Choice,
    Dots,
    Doubles,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import attr, inherits, is_numeric
from rlite.runtime.build import strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, Attrs, Double, Vector

_BIG = sys.float_info.max / 8


def _running_medians(x: Array, width: int, endrule: str) -> Array:
    smooth, half = resistant.running_median(x, width), width // 2
    if endrule == "constant" and half:
        smooth[:half], smooth[-half:] = smooth[half], smooth[-half - 1]
    return smooth


@builtin(
    'runmed(x, k, endrule = c("median", "keep", "constant"), algorithm = NULL,'
    ' na.action = c("+Big_alternate", "-Big_alternate", "na.omit", "fail"), print.level = 0)',
    ignore=("algorithm",),
)
def runmed(x: Doubles, k: int, endrule: Choice, na_action: Choice) -> Value:
    """Running medians of an odd number `k` of neighbours."""
    if k < 0:
        raise RError("'k' must be positive")
    if k % 2 == 0:
        warn(f"'k' must be odd!  Changing 'k' to {(k := k + 1)}")
    if k > len(x) > 0:
        warn(f"'k' is bigger than 'n'!  Changing 'k' to {(k := (len(x) - 1) | 1)}")
    if not (is_na := np.isnan(x)).any():
        smooth = _running_medians(x, k, endrule) if len(x) else x
    elif na_action == "fail":
        raise RError('runmed(x, .., na.action="na.fail"): have NAs in x')
    elif na_action == "na.omit":
        smooth = x.copy()
        width = min(k, max(int((~is_na).sum()) - 1, 0) | 1)
        smooth[~is_na] = _running_medians(x[~is_na], width, endrule)
    else:
        smooth, big = x.copy(), _BIG if na_action[0] == "+" else -_BIG
        smooth[is_na] = np.resize([big, -big], is_na.sum())
        smooth = _running_medians(smooth, k, endrule)
        smooth = np.where(is_na & (np.abs(smooth) == _BIG), x, smooth)
    return Double(resistant.smooth_ends(smooth, k) if endrule == "median" else smooth, {"k": k})


@builtin("smoothEnds(y, k = 3)")
def smooth_ends(y: Vector, k: int) -> Value:
    """Smooth the ends of a vector by ever shorter medians and Tukey's end-point rule."""
    if k < 0 or k % 2 == 0:
        raise RError("bandwidth 'k' must be >= 1 and odd!")
    return Double(resistant.smooth_ends(as_doubles(y), k), y.attrs)


@builtin(
    'smooth(x, kind = c("3RS3R", "3RSS", "3RSR", "3R", "3", "S"), twiceit = FALSE,'
    ' endrule = c("Tukey", "copy"), do.ends = FALSE)'
)
def smooth(
    call: MatchedCall, x: Value, kind: Choice, twiceit: bool, endrule: Choice, do_ends: bool
) -> Value:
    """Tukey's smoothers, made of running medians of three and the splitting of flat peaks."""
    if not is_numeric(x):
        raise RError("attempt to smooth non-numeric values")
    if np.isnan(values := as_doubles(x)).any():
        raise RError("attempt to smooth NA values")
    rules = kind, endrule == "Tukey", do_ends
    result, passes = resistant.tukey_smooth(values, *rules)
    if twiceit:
        rough, more = resistant.tukey_smooth(values - result, *rules)
        result, passes = result + rough, passes + more
    attrs: Attrs = {"tsp": attr(x, "tsp"), "kind": kind, "twiced": twiceit}
    attrs |= {"changed": bool(passes)} if kind == "S" else {"iter": passes, "endrule": endrule}
    classes = strings(["tukeysmooth", "ts"] if inherits(x, "ts") else ["tukeysmooth"])
    return Double(result).with_attrs({**attrs, "call": call, "class": classes})


def _smoothing_notes(x: Vector) -> str:
    notes = " __twiced__ " * (x.attr("twiced") is True)
    if x.attr("iter") is not None:
        return f"{notes} used {number(x.attr('iter')):g} iterations\n"
    return f"{notes}{'' if x.attr('changed') is True else 'NOT'} changed\n"


def _bare(x: Vector) -> Value:
    times = {"tsp": x.attr("tsp"), "class": "ts"} if inherits(x, "ts") else None
    return x.replace_attrs(times)


@method("print.tukeysmooth(x, ...)", visible=False)
def print_smooth(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Show a Tukey smooth and how it was made."""
    r.out.line(f"{x.attr('kind')} Tukey smoother resulting from  {r.deparse(x.attr('call'))} ")
    r.out.write(_smoothing_notes(x))
    r.out.show(_bare(x), dots)
    return x


@method("summary.tukeysmooth(object, ...)")
def summary_smooth(r: Evaluator, object: Vector, dots: Dots) -> Value:
    """Say how a Tukey smooth was made, and summarise its values."""
    r.out.line(f"{object.attr('kind')} Tukey smoother resulting from")
    r.out.line(f" {r.deparse(object.attr('call'))} ;  n = {len(object)} ")
    r.out.write(_smoothing_notes(object))
    return r.call("summary", _bare(object), dots)
