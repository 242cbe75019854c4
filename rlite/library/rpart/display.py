"""Printing trees."""

from __future__ import annotations

import string
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.estimation.learning.splitting import LEFT, RIGHT
from rlite.estimation.learning.trees import Node, Split
from rlite.library.api import (
    MISSING,
    Console,
    Evaluator,
    Integers,
    Missing,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.rpart.using import class_shares, prune_rpart, read_tree, variable_names
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.printing.text import pad_all
from rlite.runtime.build import named_list, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.rounding import round_significant
from rlite.runtime.values import Array, RList


def _rounded(values: Any, digits: int) -> list[str]:
    return format_numbers(round_significant(np.array(values, dtype=float), digits))


def _level_names(r: Evaluator, levels: Value, least: int) -> Array:
    """In full for 0, as letters for 1, or else abbreviated to that length."""
    if least == 1:
        return np.resize(strings(list(string.ascii_letters)).data, len(as_strings(levels)))
    return as_strings(r.call("abbreviate", levels, least) if least else levels)


def name_length(minlength: int, pretty: Value) -> int:
    """How far to abbreviate levels; `pretty` is the older way to say so."""
    if pretty is None or pretty is MISSING:
        return minlength
    return 4 if pretty is True else int(as_doubles(pretty)[0])


def node_conditions(
    r: Evaluator, fit: RList, root: Node, digits: int, least: int
) -> dict[int, str]:
    """The test that leads to each node, by its number."""
    names, result = variable_names(fit), {1: "root"}
    for number, node in root.walk():
        for place, side in enumerate((LEFT, RIGHT) if node.children else ()):
            split = node.splits[0]
            name = names[split.variable]
            if split.sides is None:
                test = f"{'< ' if split.below == side else '>='}{split.cut:.{digits}g}"
            else:
                levels = _level_names(r, fit.attr("xlevels")[name], least)
                test = "=" + ("" if least == 1 else ",").join(levels[split.sides == side])
            result[2 * number + place] = name + test
    return result


@method("labels.rpart(object, digits = 4, minlength = 1L, pretty, collapse = TRUE, ...)")
def labels_rpart(
    r: Evaluator, object: RList, digits: int, minlength: int, pretty: Value | Missing
) -> Value:
    """The test that leads to each node."""
    root = read_tree(object)
    conditions = node_conditions(r, object, root, digits, name_length(minlength, pretty))
    return strings([conditions[number] for number, _ in root.walk()])


def _classes_seen(fit: RList) -> int:
    """Levels after the last one that has any cases are not shown."""
    return int(np.flatnonzero(class_shares(fit)[0])[-1]) + 1


def _case_count(r: Evaluator, fit: RList) -> str:
    count = int(as_doubles(fit["frame"]["n"])[0])
    if fit["na.action"] is None:
        return f"n= {count} "
    return f"n={count} ({as_strings(r.call('naprint', fit['na.action']))[0]})"


@method(
    'print.rpart(x, minlength = 0L, spaces = 2L, cp, digits = getOption("digits"), ..., nsmall)',
    visible=False,
)
def print_rpart(
    r: Evaluator, out: Console, x: RList, minlength: int, spaces: int, cp: float | None, digits: int
) -> Value:
    """Show the tree as an indented list of its nodes."""
    fit: Any = x if cp is None else prune_rpart(r, x, cp)
    root = read_tree(fit)
    numbers, nodes = zip(*root.walk(), strict=True)
    conditions = node_conditions(r, fit, root, digits, minlength)
    values, columns = _rounded([node.value for node in nodes], digits), "deviance, yval"
    if fit.attr("ylevels") is not None:
        classes, shares = (
            as_strings(fit.attr("ylevels")),
            class_shares(fit)[:, : _classes_seen(fit)],
        )
        cells = shares.ravel()
        texts: Any = [f"{p:.2g}" for p in cells]
        if shares.shape[1] < 5:
            texts = as_strings(r.call("format", cells, digits=digits, nsmall=digits))
        rows, columns = np.array(texts).reshape(shares.shape), "loss, yval, (yprob)"
        values = [
            f"{classes[int(n.value) - 1]} ({' '.join(p)})" for n, p in zip(nodes, rows, strict=True)
        ]
    out.lines(
        [
            _case_count(r, fit),
            "",
            f"node), split, n, {columns}",
            "      * denotes terminal node",
            "",
        ]
    )
    risks = _rounded([node.risk for node in nodes], digits)
    for number, node, risk, value in zip(numbers, nodes, risks, values, strict=True):
        mark = " " if node.children else "*"
        start = " " * spaces * (number.bit_length() - 1) + str(number).rjust(len(str(max(numbers))))
        out.line(f"{start}) {conditions[number]} {node.cases} {risk} {value} {mark}")
    return x


@builtin('printcp(x, digits = getOption("digits") - 2L)', visible=False)
def printcp(r: Evaluator, out: Console, x: RList, digits: int) -> Value:
    """Show the error of each subtree, by which one chooses where to prune."""
    root, names = read_tree(x), variable_names(x)
    out.line(f"\n{'Regression' if x.attr('ylevels') is None else 'Classification'} tree:")
    r.call("dput", x["call"], control=None)
    used = {names[node.splits[0].variable] for _, node in root.walk() if node.children}
    out.line("\nVariables actually used in tree construction:")
    out.show(r.call("sort", strings(list(used))), quote=False)
    risk, rate = (format_number(value, digits) for value in (root.risk, root.risk / root.cases))
    out.line(f"\nRoot node error: {risk}/{root.cases} = {rate}\n\n{_case_count(r, x)}\n")
    out.show(x["cptable"], digits=digits)
    return x["cptable"]


@builtin("path.rpart(tree, nodes, pretty = 0, print.it = TRUE)", visible=False)
def path_rpart(r: Evaluator, tree: RList, nodes: Integers, pretty: int, print_it: bool) -> Value:
    """The tests that lead from the root to each of these nodes."""
    conditions, paths = node_conditions(r, tree, read_tree(tree), 4, pretty), {}
    for number in filter(conditions.__contains__, nodes.tolist()):
        path = [conditions[number >> depth] for depth in reversed(range(number.bit_length()))]
        paths[str(number)] = path
        if print_it:
            r.out.lines(["", f" node number: {number} ", *(f"   {test}" for test in path)])
    return named_list(paths)


def _cut_text(split: Split, digits: int) -> str:
    return f"< {format_number(split.cut, digits)}"


def _split_lines(
    splits: list[Split], names: list[str], notes: list[str], digits: int, width: int
) -> Iterator[str]:
    rules = [
        "splits as  " + "".join("L-R"[side + 1] for side in s.sides) + "," if s.sides is not None
        else f"{_cut_text(s, digits):{width}} to the {'left, ' if s.below == LEFT else 'right,'}"
        for s in splits
    ]  # fmt: skip
    if all(len(rule) < 25 for rule in rules):
        rules = pad_all(rules, 0, "left")
    variables = pad_all([names[split.variable] for split in splits], 0, "left")
    return (
        f"      {v} {rule} {note}" for v, rule, note in zip(variables, rules, notes, strict=True)
    )


def _fork_lines(
    number: int, node: Node, names: list[str], digits: int, width: int
) -> Iterator[str]:
    left, right = (child.cases for child in node.children)
    lost = node.cases - left - right
    remark = f", {lost} observation{'s remain' if lost > 1 else ' remains'}" if lost > 0 else ""
    yield f"  left son={2 * number} ({left} obs) right son={2 * number + 1} ({right} obs){remark}"
    yield "  Primary splits:"
    gains = zip(_rounded([s.merit for s in node.splits], digits), node.splits, strict=True)
    notes = [f"improve={gain}, ({node.cases - split.cases} missing)" for gain, split in gains]
    yield from _split_lines(node.splits, names, notes, digits, width)
    if surrogates := node.surrogates:
        yield "  Surrogate splits:"
        agree = format_numbers([round(s.merit, 3) for s in surrogates])
        adjusted = format_numbers([round(s.adjusted, 3) for s in surrogates])
        rows = zip(agree, adjusted, surrogates, strict=True)
        notes = [f"agree={a}, adj={b}, ({split.cases} split)" for a, b, split in rows]
        yield from _split_lines(surrogates, names, notes, digits, width)


def _node_descriptions(fit: RList, nodes: dict[int, Node], digits: int) -> list[str]:
    if fit.attr("ylevels") is None:
        return [
            f"  mean={n.value:.{digits}g}, MSE={n.risk / n.weight:.{digits}g} "
            for n in nodes.values()
        ]
    classes, table = as_strings(fit.attr("ylevels")), real_matrix(fit["frame"]["yval2"])
    places = {number: place for place, (number, _) in enumerate(read_tree(fit).walk())}
    table, total = table[[places[number] for number in nodes]], nodes[1].weight
    seen = _classes_seen(fit)
    predicted, lines = pad_all([classes[int(row[0]) - 1] for row in table], 0, "left"), []
    for node, name, row in zip(nodes.values(), predicted, table, strict=True):
        counts, shares = row[1:-1].reshape(2, -1)[:, :seen]
        lines.append(
            f"  predicted class={name}  expected loss={node.risk / (total * row[-1]):.{digits}g}"
            f"  P(node) ={row[-1]:.{digits}g}\n"
            f"    class counts: {' '.join(f'{count:5g}' for count in counts)}\n"
            f"   probabilities: {' '.join(f'{share:5.3f}' for share in shares)} "
        )
    return lines


@method('summary.rpart(object, cp = 0, digits = getOption("digits"), file, ...)', visible=False)
def summary_rpart(
    r: Evaluator, out: Console, object: RList, cp: float, digits: int, file: str | None
) -> Value:
    """Describe every node, with the splits that came close and those that stand in for NA."""
    if file is not None:
        with out.captured() as pieces:
            summary_rpart(r, out, object, cp, digits, None)
        r.call("cat", "".join(pieces), file=file)
        return object
    root, names = read_tree(object), variable_names(object)
    out.line("Call:")
    r.call("dput", object["call"], control=None)
    out.line(f"  {_case_count(r, object)}\n")
    out.show(object["cptable"], digits=digits)
    if (importance := object["variable.importance"]) is not None:
        shares = r.call("round", r.call("*", importance, 100 / as_doubles(importance).sum()))
        out.line("\nVariable importance")
        out.show(r.call("[", shares, r.call(">", shares, 0)))
    every = dict(root.walk())
    cuts = [s for node in every.values() for s in node.splits + node.surrogates if s.sides is None]
    width = max((len(_cut_text(split, digits)) for split in cuts), default=1)
    nodes = {n: every[n] for n in sorted(every) if n == 1 or every[n // 2].complexity > cp}
    for (number, node), text in zip(
        nodes.items(), _node_descriptions(object, nodes, digits), strict=True
    ):
        is_open = node.children and node.complexity >= cp
        remark = (
            f",    complexity param={format_number(node.complexity, digits)}" if is_open else ""
        )
        out.lines(["", f"Node number {number}: {node.cases} observations{remark}", text])
        out.lines(_fork_lines(number, node, names, digits, width) if is_open else ())
    out.line()
    return object
