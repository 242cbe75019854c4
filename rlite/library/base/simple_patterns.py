"""The commonest patterns, matched in a joined text by numpy alone.

A simple pattern has branches such as `^[0-9]{4}-` or `\\s+$`: a fixed number of letters and then
perhaps a run of them, between optional anchors. Its groups are not repeated.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import run_positions
from rlite.estimation.threads import in_blocks
from rlite.library.base.regex_syntax import (
    Pattern,
    compiled_source,
    known_pattern,
    translated,
)
from rlite.library.base.regex_tokens import branches_of, is_one_letter, tokens_of
from rlite.runtime.letters import JoinedText, Letters
from rlite.runtime.values import Array

Spans = tuple[Array, Array]  # where matches begin in a joined text, and where they end
# A replacement: each part is text or the number of a group, with its change of case.
Template = Sequence[tuple[str | int, Callable[[str], str]]]

_STARTS, _ENDS, _BOUNDARY = ("^", r"\A"), ("$", r"\Z"), r"\b"
_WIDEST, _MOST_BRANCHES, _FEW_RANGES = 40, 6, 4
_MATCHES = 1 << 12  # that are replaced at a time
_SAMPLE, _STRETCH = 2000, 1 << 17  # letters
_SPARSE = 400  # letters to a candidate, from which it is quicker to test just those
_FEW_ENOUGH = 40  # the same, if no further letter rules one out


class _Members:
    """The letters that one token of a pattern matches; never the nul."""

    def __init__(self, compiled: Any) -> None:
        self.matches = compiled.match
        self.narrow = bytes(
            [0 < code < 128 and bool(self.matches(chr(code))) for code in range(256)]
        )
        self.ranges = [range(*run.span()) for run in re.finditer(b"\1+", self.narrow)]

    def among(self, codes: Array) -> Array:
        if codes.itemsize > 1:
            table = np.bincount(codes, minlength=1).astype(bool)
            table[table] = [code and bool(self.matches(chr(code))) for code in table.nonzero()[0]]
            return table.take(codes)
        if 0 < len(self.ranges) <= _FEW_RANGES:
            tests = [codes == r[0] if len(r) == 1 else codes - r[0] < len(r) for r in self.ranges]
            return reduce(np.logical_or, tests)
        return np.frombuffer(codes.tobytes().translate(self.narrow), bool)


class _Branch(NamedTuple):
    before: str  # an anchor, or nothing
    letters: list[_Members]
    run: _Members | None
    after: str
    word: _Members
    groups: list[list[int | None]]  # where each begins and ends in a match; None is at its end


@lru_cache(maxsize=256)
def _members(token: str, flags: str, needs_regex: bool) -> _Members:
    return _Members(compiled_source(token, flags, needs_regex))


def letter_set(letters: str) -> _Members:
    return _members(f"[{re.escape(letters)}]", "", False)


def _branch(tokens: list[str], flags: str, needs_regex: bool) -> _Branch | None:
    before = tokens.pop(0) if tokens and tokens[0] in (*_STARTS, _BOUNDARY) else ""
    after = tokens.pop() if tokens and tokens[-1] in (*_ENDS, _BOUNDARY) else ""
    singles: list[str] = []
    groups: list[list[int | None]] = []
    run = ""
    for previous, token in pairwise(["(", *tokens]):
        place = None if run else len(singles)
        if token == "(":
            groups.append([place])
        elif token == ")":
            next(each for each in reversed(groups) if len(each) == 1).append(place)
        elif run:
            return None
        elif is_one_letter(token):
            singles.append(token)
        elif is_one_letter(previous) and token in ("*", "+"):
            run = singles.pop() if token == "*" else previous
        elif is_one_letter(previous) and re.fullmatch(r"\{[1-9]\d?\}", token):
            singles += [previous] * (int(token[1:-1]) - 1)
        else:
            return None
    if not 0 < len(singles) <= _WIDEST:
        return None
    if run and after == _BOUNDARY and not run == singles[-1] == r"\w":
        return None  # the run might have to give some letters back
    word, *letters = (_members(token, flags, needs_regex) for token in (r"\w", *singles))
    repeated = _members(run, flags, needs_regex) if run else None
    return _Branch(before, letters, repeated, after, word, groups)


@lru_cache(maxsize=64)
def _branches(pattern: Pattern) -> list[Any]:
    """None at all unless the pattern is simple."""
    pattern = known_pattern(pattern.text, pattern.perl, pattern.fixed, pattern.ignore_case)
    source, flags, _ = translated(pattern)  # with no guard, as no search here starts over
    needs_regex = not isinstance(pattern.compiled, re.Pattern)  # whose classes differ a little
    if len(parts := branches_of(tokens_of(source))) > _MOST_BRANCHES:
        return []
    branches = [_branch(tokens, flags, needs_regex) for tokens in parts]
    return branches if all(branches) else []


def _likely_begins(untried: dict[int, _Members], codes: Array) -> Array:
    """Where the rarest letters fit, by their offsets. Those are taken out of `untried`."""
    room = max(len(codes) - len(untried), 0)
    if room < 10 * _SAMPLE and codes.itemsize == 1:
        tests = [untried.pop(at).among(codes[at : at + room]) for at in range(len(untried))]
        return reduce(np.logical_and, tests).nonzero()[0]
    sample, fits = np.ones(min(room, _SAMPLE), bool), None

    def left_by(offset: int) -> Array:
        return sample & untried[offset].among(codes[offset : offset + len(sample)])

    while untried and (fits is None or np.count_nonzero(sample) * _SPARSE > len(sample)):
        before = np.count_nonzero(sample)
        sample = left_by(offset := min(untried, key=lambda at: np.count_nonzero(left_by(at))))
        if fits is not None and np.count_nonzero(sample) == before < len(sample) / _FEW_ENOUGH:
            break  # what is left are true matches
        members = untried.pop(offset)
        own = members.among(codes[offset : offset + room])
        fits = own if fits is None else fits & own
        if codes.itemsize > 1:
            break
    return np.flatnonzero(fits)  # type: ignore[arg-type]


def _fixed_spans(branch: _Branch, text: JoinedText) -> Spans:
    codes, width = text.codes, len(branch.letters)
    untried = dict(enumerate(branch.letters))
    if branch.before in _STARTS:
        begins = text.bounds[0]
    elif branch.after in _ENDS and branch.run is None:
        begins = text.bounds[1] - width
    else:
        begins = _likely_begins(untried, codes)
    for offset, members in untried.items():
        begins = begins.compress(members.among(codes.take(begins + offset, mode="clip")))
    return begins, begins + width


def _spans(branch: _Branch, text: JoinedText) -> Spans:
    codes = text.codes
    if branch.run is None:
        spans = _fixed_spans(branch, text)
    else:
        is_member = branch.run.among(codes)
        edges = (is_member[1:] != is_member[:-1]).nonzero()[0] + 1
        spans = edges[::2], edges[1::2]
        may_start_within = branch.before == _BOUNDARY and branch.run is not branch.word
        if branch.letters != [branch.run] or may_start_within:
            begins, ends = _fixed_spans(branch, text)
            goes_on = is_member.take(ends).nonzero()[0]
            ends[goes_on] = spans[1].take(spans[1].searchsorted(ends.take(goes_on), "right"))
            spans = begins, ends
    for side, anchor in enumerate((branch.before, branch.after)):
        if anchor:
            around = codes.take(spans[side] - 1), codes.take(spans[side])
            holds = around[side] == 0
            if anchor == _BOUNDARY:
                holds = np.not_equal(*map(branch.word.among, around))
            spans = spans[0].compress(holds), spans[1].compress(holds)
    return spans


def possible_spans(pattern: Pattern, text: JoinedText) -> Spans | None:
    """The matches in order, with any that overlap; None unless the pattern is simple."""
    branches = _branches(pattern)
    if not branches or (any(each.after == "$" for each in branches) and "\n\0" in text.text):
        return None  # Perl's `$` also matches before a last newline
    if len(branches) == 1:
        return _spans(branches[0], text)
    begins, ends = map(np.concatenate, zip(*[_spans(each, text) for each in branches], strict=True))
    places = begins.argsort(kind="stable")
    return begins.take(places), ends.take(places)


def simple_spans(pattern: Pattern, text: JoinedText) -> Spans | None:
    """Every match, if the pattern is simple and there is no choosing between overlapping ones."""
    spans = possible_spans(pattern, text)
    return None if spans is None or (spans[0][1:] < spans[1][:-1]).any() else spans


def first_spans(pattern: Pattern, text: JoinedText) -> tuple[Array, Spans] | None:
    """Whether each string has a match, and the first in those that do; None as above."""
    is_single = len(_branches(pattern)) == 1
    if (spans := (possible_spans if is_single else simple_spans)(pattern, text)) is None:
        return None
    is_found, firsts = first_of_each(spans[0], text)
    return is_found, (spans[0].take(firsts), spans[1].take(firsts))


def stretches(pattern: Pattern, text: str) -> list[str] | None:
    """A long string in parts that can be searched apart; None unless the pattern is simple.

    Each ends with a letter that no match holds, and that looks to `\\b` like the end of a string.
    """
    branches = _branches(pattern)
    anchors = {anchor for each in branches for anchor in (each.before, each.after)}
    if not branches or anchors - {"", _BOUNDARY}:
        return None
    sets = [members for each in branches for members in (*each.letters, each.run) if members]
    sets += [branches[0].word] * (_BOUNDARY in anchors)
    common = (letter for letter, _ in Counter(text[:_SAMPLE]).most_common())
    free = (letter for letter in common if not any(each.matches(letter) for each in sets))
    if (barrier := next(free, None)) is None:
        return None
    edges = [0]
    while edges[-1] < len(text):
        edges.append(text.find(barrier, edges[-1] + _STRETCH) + 1 or len(text))
    return [text[begin:end] for begin, end in pairwise(edges)]


def first_of_each(begins: Array, text: JoinedText) -> tuple[Array, Array]:
    """Whether each string has a match, and which of the matches are the first in theirs."""
    owners, is_found = text.owners(begins), np.zeros(text.count, bool)
    is_found[owners] = True
    return is_found, (np.diff(owners, prepend=-1) > 0).nonzero()[0]


def _is_within(spans: Spans, size: int) -> Array:
    stretches = np.diff(np.stack(spans, 1).ravel(), prepend=0, append=size)
    return np.tile([False, True], len(spans[0]) + 1)[:-1].repeat(stretches)


def with_marks(text: JoinedText, spans: Spans, mark: str) -> str:
    """The text with one ASCII letter, or none, in the place of each of some matches."""
    codes, (begins, ends) = text.codes.copy(), spans
    if mark:
        codes[begins], begins = ord(mark), begins + 1
    sizes, is_kept = ends - begins, np.ones(len(codes), bool)
    if sizes.max(initial=0) <= 1:
        is_kept[begins.compress(sizes)] = False
    else:
        is_kept = ~_is_within((begins, ends), len(codes))
    return text.decoded(codes.compress(is_kept) if sizes.any() else codes)


def with_groups(pattern: Pattern, text: JoinedText, spans: Spans, template: Template) -> str | None:
    """An ASCII text with a template in the place of each of some matches of one branch."""
    constants = "".join(part for part, _ in template if isinstance(part, str))
    if len(branches := _branches(pattern)) > 1 or not (text.text.isascii() and constants.isascii()):
        return None
    changes = list(dict.fromkeys([str, *(change for _, change in template)]))
    pool = Letters("".join([*(change(text.text) for change in changes), constants])).codes
    begins, ends = spans
    gaps = np.append(0, ends)

    def rewritten(part: slice) -> str:
        """Each match, with what lies between it and the one before."""
        first, last, constant = begins[part], ends[part], len(pool) - len(constants)
        edges = np.empty((2, len(first), len(template) + 1), np.intp)
        edges[:, :, 0] = gaps[:-1][part], first
        for column, (own, change) in enumerate(template, start=1):
            if isinstance(own, str):
                edges[0, :, column], edges[1, :, column] = constant, constant + len(own)
                constant += len(own)
                continue
            copy = changes.index(change) * len(text.text)
            for side, offset in enumerate(branches[0].groups[own - 1]):
                edges[side, :, column] = last + copy if offset is None else first + (offset + copy)
        places = run_positions(edges[0].ravel(), (edges[1] - edges[0]).ravel())
        return text.decoded(pool.take(places))

    return "".join([*in_blocks(rewritten, len(begins), _MATCHES), text.text[gaps[-1] :]])
