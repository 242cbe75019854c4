"""Builtins that machine code gets by way of simpler ones, for the plain cases that it takes."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native import calls, closures
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import formals_of
from rlite.interpreter.native.operands import (
    FACTOR,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Known,
    Labelled,
    Operand,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call
from rlite.runtime.evaluator import current

# These mean something else for a matrix.
_OF_VECTORS = {
    "cov(x, y)": ".covariance(x, y)",
    ".spearman(x, y)": "cor(rank(x), rank(y))",
    ".kendall(x, y)": """
        stopifnot(length(x) == length(y))
        a <- sign(outer(x + 0, x, "-"))
        b <- sign(outer(y + 0, y, "-"))
        r <- sum(a * b) / (sqrt(sum(a^2)) * sqrt(sum(b^2)))
        stopifnot(!is.na(r))
        max(-1, min(r, 1))""",
    ".pearson(x, y)": """
        r <- .covariance(x, y) / (.covariance(x, root = TRUE) * .covariance(y, root = TRUE))
        stopifnot(!is.na(r))
        max(-1, min(r, 1))""",
    "anyDuplicated(x)": "c(unname(which(duplicated(x))), 0L)[1]",
    "union(x, y)": "unique(c(x, y))",
    "intersect(x, y)": """
        stopifnot(!is.null(x), !is.null(y))
        unique(c(x[.match(x, y) > 0], y[integer(0)]))""",
    "setequal(x, y)": "all(.match(x, y) > 0) && all(.match(y, x) > 0)",
    "is.unsorted(x)": "stopifnot(!is.na(x)); any(diff(x + 0) < 0, na.rm = TRUE)",
    "rep_len(x, length.out)": "stopifnot(length(x) > 0); rep(unname(x), length.out = length.out)",
    "rep.int(x, times)": "rep(unname(x), times)",
    "rank(x)": """
        sorted <- sort(unname(x))
        (.match(x, sorted) + length(x) + 1 - .match(x, rev(sorted))) / 2 + 0 * (x > 0)""",
    ".diff(x, lag)": """
        stopifnot(lag >= 1, lag == round(lag), length(x) > lag)
        x[(lag + 1):length(x)] - x[1:(length(x) - lag)]""",
    "head(x, n = 6)": "x[seq_len(if (n < 0) length(x) + n else min(n, length(x)))]",
    "tail(x, n = 6)": """
        kept <- if (n < 0) length(x) + n else min(n, length(x))
        x[length(x) - kept + seq_len(kept)]""",
    "append(x, values, after)": """
        if (missing(after)) c(x, values)
        else if (after >= length(x)) c(x, values)
        else {
            stopifnot(after >= 0, after == round(after))
            c(x[seq_len(after)], values, x[(after + 1):length(x)])
        }""",
    "var(x, y = NULL, na.rm = FALSE)": """
        if (is.null(y)) .covariance(if (na.rm) x[!is.na(x)] else x) else .covariance(x, y)""",
    "duplicated(x)": ".match(x, x) != seq_along(x)",
    "unique(x)": "unname(x)[!duplicated(x)]",
    "setdiff(x, y)": "unique(x[.match(x, y) == 0])",
}
_OF_ANY = {
    "sd(x, na.rm = FALSE)": "sqrt(.covariance(if (na.rm) x[!is.na(x)] else x))",
    "median(x, na.rm = FALSE)": ".median(if (na.rm) x[!is.na(x)] else x)",
    ".median(x)": """
        stopifnot(is.numeric(x))
        n <- length(x)
        if (n %% 2 == 1) .smallest(x, (n + 1) / 2) else mean(.smallest(x, n / 2 + 0:1))""",
    ".quantiles(x, probs)": """
        stopifnot(is.numeric(x), probs >= 0, probs <= 1)
        place <- 1 + (length(x) - 1) * unname(probs)
        low <- .smallest(x, floor(place))
        high <- .smallest(x, ceiling(place))
        weight <- place - floor(place)
        ifelse(high == low, low + 0, (1 - weight) * low + weight * high)""",
    ".trimmed(x, trim)": """
        stopifnot(trim >= 0, trim < 0.5, !is.na(x))
        cut <- floor(length(x) * trim)
        mean(sort(x)[(cut + 1):(length(x) - cut)])""",
    "IQR(x)": "ends <- .quantiles(x + 0, c(0.25, 0.75)); ends[2] - ends[1]",
    "mad(x)": "1.4826 * median(abs(x - median(x)))",
    "weighted.mean(x, w)": "stopifnot(length(x) == length(w)); sum(x * w) / sum(w)",
    "range(x)": "c(min(x), max(x))",
    "which.max(x)": "best <- max(x); stopifnot(!is.na(best)); which(x == best)[1]",
    "which.min(x)": "best <- min(x); stopifnot(!is.na(best)); which(x == best)[1]",
    "sort(x, decreasing = FALSE)": "x[order(x, decreasing = decreasing)]",
    "tabulate(bin, nbins = max(bin))": """
        stopifnot(is.numeric(bin))
        counts <- integer(nbins)
        for (each in bin) counts[each] <- counts[[each]] + 1L
        counts""",
    "%in%(x, table)": ".match(x, table) > 0",
    "is.element(el, set)": ".match(el, set) > 0",
    "anyNA(x)": "any(is.na(x))",
    "is.infinite(x)": "!is.finite(x) & !is.na(x)",
    "tcrossprod(x, y = x)": "stopifnot(ncol(x) == ncol(y)); x %*% t(y)",
    "match(x, table)": "found <- .match(x, table); ifelse(found > 0, found, NA_integer_) + 0L",
    "startsWith(x, prefix)": """
        stopifnot(is.character(prefix), length(prefix) == 1)
        as.vector(substr(x, 1, nchar(prefix)) == prefix)""",
    "endsWith(x, suffix)": """
        stopifnot(is.character(suffix), length(suffix) == 1)
        as.vector(substring(x, nchar(x) - nchar(suffix) + 1) == suffix)""",
    "sign(x)": "(x > 0) - (x < 0) + 0",
    "xor(x, y)": "(x | y) & !(x & y)",
    "lfactorial(x)": "lgamma(x + 1)",
    "rowSums(x, na.rm = FALSE)": "apply(x, 1, function(v) sum(if (na.rm) v[!is.na(v)] else v)) + 0",
    "colSums(x, na.rm = FALSE)": "apply(x, 2, function(v) sum(if (na.rm) v[!is.na(v)] else v)) + 0",
    "rowMeans(x, na.rm = FALSE)": "apply(x, 1, function(v) mean(if (na.rm) v[!is.na(v)] else v))",
    "colMeans(x, na.rm = FALSE)": "apply(x, 2, function(v) mean(if (na.rm) v[!is.na(v)] else v))",
    "upper.tri(x, diag = FALSE)": "if (diag) row(x) <= col(x) else row(x) < col(x)",
    "lower.tri(x, diag = FALSE)": "if (diag) row(x) >= col(x) else row(x) > col(x)",
    "diag<-(x, value)": """
        steps <- seq_len(min(nrow(x), ncol(x)))
        stopifnot(length(value) == 1 || length(value) == length(steps))
        x[(steps - 1) * nrow(x) + steps] <- value
        x""",
    "replace(x, list, values)": "x[list] <- values; x",
    "chol2inv(x)": "tcrossprod(backsolve(x, diag(nrow(x))))",
    "backsolve(r, x)": "unname(solve(r * upper.tri(r, TRUE), x))",
    "forwardsolve(l, x)": "unname(solve(l * lower.tri(l, TRUE), x))",
    "mahalanobis(x, center, cov)": "x <- sweep(x, 2, center); rowSums((x %*% solve(cov)) * x)",
    'norm(x, type = "O")': """
        stopifnot(is.numeric(x), length(x) > 0, !is.na(x), is.matrix(x) || type == "2")
        if (type == "F" || (type == "2" && NCOL(x) == 1)) sqrt(sum(x^2))
        else if (type == "O") max(colSums(abs(x)))
        else if (type == "I") max(rowSums(abs(x)))
        else stop()""",
    "cospi(x)": "turn <- abs(x) %% 2; cos(3.141592653589793 * turn) * (turn %% 1 != 0.5) + 0",
    "sinpi(x)": """
        turn <- x %% 2
        sin(3.141592653589793 * (turn - 2 * (turn > 1))) * (turn %% 1 != 0) + 0""",
    "prop.table(x)": "x / sum(x)",
    "proportions(x)": "x / sum(x)",
}
# What some of the first mean for one matrix.
_COVARIANCES = "stopifnot(nrow(x) > 1); s <- crossprod(sweep(x, 2, colMeans(x))) / (nrow(x) - 1)"
_OF_MATRICES = dict.fromkeys(("var", "cov"), f"{_COVARIANCES}; s") | {
    ".pearson": f"""{_COVARIANCES}
        spread <- sqrt(unname(diag(s))); stopifnot(spread > 0)
        s <- pmax(pmin(s / outer(spread, spread), 1), -1); diag(s) <- 1; s""",
}
_CORRELATIONS = ("pearson", "kendall", "spearman")
_OF_FACTORS_TOO = ("unique", "duplicated", "%in%", "is.element", "match", "head", "tail")


def _declare(signature: str, body: str, takes_matrices: bool) -> None:
    name, _, formals = signature[:-1].partition("(")
    most = FACTOR if name in _OF_FACTORS_TOO else TEXT

    @writes(name, ", ".join(formal.partition(" =")[0] for formal in formals.split(", ")))
    def rule(w: Statements, name: str, *exprs: Any) -> Any:
        pairs = zip(formals_of(formals), exprs, strict=True)
        given = [pair for pair in pairs if pair[1] is not MISSING]
        if name == "cov" or name[1:] in _CORRELATIONS:
            given.reverse()  # as R evaluates them
        args = {formal: closures.settled(w, w.data(expr, NULL, most)) for formal, expr in given}
        if takes_matrices or all(len(x.axes) == 1 for x in args.values()):
            return closures.written_as(w, body, formals, **args)
        if name not in _OF_MATRICES or args.keys() != {"x"}:
            raise UnsupportedError
        return closures.written_as(w, _OF_MATRICES[name], **args)


for _signature, _body in (_OF_VECTORS | _OF_ANY).items():
    _declare(_signature, _body, _signature in _OF_ANY)


@writes("cor", 'x, y, use, method = "pearson"')
def _correlation(w: Statements, name: str, x: Any, y: Any, use: Any, method: Any) -> Any:
    if use is not MISSING or method not in _CORRELATIONS:
        raise UnsupportedError
    return w.value(call_of(Known(f".{method}"), x, *[y] * (y is not MISSING)))


@writes("diff", "x, lag = 1")
def _differences(w: Statements, name: str, x: Any, lag: Any) -> Any:
    values = w.value(x)
    if type(table := getattr(values, "value", None)) is Labelled:
        values = table.named if len(table.names) == 2 and not table.classes else table.items
    values = w.data(values)
    found = w.data(call_of(Known(".diff"), values, lag))
    names = values.axes[0] if type(lag) in (int, float) else None
    return found._replace(axes=(names[int(lag) :],)) if names else found


def _is_constant(w: Statements, expr: Any) -> bool:
    if isinstance(expr, Call):
        return calls.is_call_of(w, expr, "c") and all(_is_constant(w, arg) for arg in expr.args)
    return type(expr) is float and 0 <= expr <= 1


@writes("quantile", "x, probs, na.rm = FALSE, names = TRUE")
def _quantile(w: Statements, name: str, x: Any, probs: Any, na_rm: Any, names: Any) -> Operand:
    if type(na_rm) is not bool or type(names) is not bool:
        raise UnsupportedError
    found = w.data(call_of(Known(".quantiles"), x, probs))
    if not names or not _is_constant(w, probs):
        return found._replace(axes=(UNTRACKED,) if names else NO_NAMES)
    r = current()
    return found._replace(axes=(tuple(r.call("quantile", 0.0, r.eval(probs, r.base_env)).names),))


@writes("sweep", 'x, MARGIN, STATS, FUN = "-"')
def _sweep(w: Statements, name: str, x: Any, margin: Any, stats: Any, fun: Any) -> Any:
    if type(margin) not in (int, float) or margin not in (1, 2):
        raise UnsupportedError
    known = {
        "f": calls.passed_function(w, fun),
        "x": closures.settled(w, x),
        "s": closures.settled(w, stats),
    }
    code = "stopifnot(length(s) == {}(x)); f(x, matrix(s, nrow(x), ncol(x), {}))"
    return closures.written_as(
        w, code.format(*(("nrow", "FALSE") if margin == 1 else ("ncol", "TRUE"))), **known
    )
