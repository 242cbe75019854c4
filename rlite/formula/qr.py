"""The `qr` list that R's fits hold."""

from __future__ import annotations

from collections.abc import Sequence

from rlite.estimation.householder import Householder
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import Labels, integers, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import RError
from rlite.runtime.values import RList, Value


def qr_of(x: Value) -> Householder:
    """The decomposition in an R list."""
    if not isinstance(x, RList) or (dim := dim_of(x["qr"])) is None:
        raise RError("argument is not a QR decomposition")
    compact = as_doubles(x["qr"]).reshape(dim, order="F")
    pivot = as_integers(x["pivot"]).astype(int) - 1
    return Householder(compact, as_doubles(x["qraux"]), pivot, int(as_integers(x["rank"])[0]))


def qr_list(qr: Householder, dimnames: Sequence[Labels] = ()) -> RList:
    """What `qr` returns; the column names must already be in pivoted order."""
    parts = {"qr": matrix(qr.qr, *dimnames), "rank": qr.rank, "qraux": qr.qraux}
    return named_list({**parts, "pivot": integers(qr.pivot + 1)}, "qr")
