"""Loops over short vectors that programs call, in the Python that `estimation.kernels` describes.

They only ever run as machine code. Where R would do something unusual, the result says so.
"""

from __future__ import annotations

from itertools import accumulate
from math import floor, isfinite, isnan, log, nan, sqrt
from operator import mul

from rlite.estimation.kernels import Floats, Ints
from rlite.estimation.random.sampling import mask_for, rejection_index
from rlite.estimation.random.stream import RandomStream

_WIDE = 16  # columns, as of `diag(weights)`
_FACTORIALS = tuple(map(float, accumulate(range(1, 171), mul, initial=1)))
_LARGEST_WHOLE = 2.0**53
_RUN = 8  # insertion sorts so few elements more quickly than merging does
_SMALL_TABLE = 12
_SMALLEST_PIVOT = 1e-7  # relative to the largest entry; below it, LAPACK must judge


def select(index: Floats, is_logical: int, chosen: Ints) -> int:
    """Fill in what a subscript selects from `len(chosen)` positions. Gives the count, or -1."""
    extent, count = len(chosen), 0
    if is_logical:
        if len(index) != extent or has_nan(index):
            return -1
        for place in range(extent):
            chosen[count] = place
            count += index[place] != 0
    elif len(index) > 0 and index[0] < 0:
        for place in range(extent):
            chosen[place] = 1
        for number in index:
            if not -extent <= number <= -1:
                return -1
            chosen[int(-number) - 1] = 0
        for place in range(extent):
            is_kept = chosen[place]
            chosen[count] = place
            count += is_kept
    else:
        for number in index:
            if not 1 <= number <= extent:
                return -1
            chosen[count] = int(number) - 1
            count += 1
    return count


def factorial(n: int) -> float:
    return _FACTORIALS[n] if 0 <= n < len(_FACTORIALS) else nan


def choose(n: int, k: int) -> float:
    """NaN where a product would not be exact."""
    ways = 1.0
    for step in range(min(k, n - k)):
        ways *= n - step
        if ways > _LARGEST_WHOLE:
            return nan
        ways /= step + 1
    return nan if n < 0 else ways if 0 <= k <= n else 0.0


def has_nan(x: Floats) -> bool:
    found = 0
    for number in x:
        found += number != number
    return found > 0


def is_sorted(x: Floats) -> bool:
    falls = 0
    for place in range(1, len(x)):
        falls += x[place] < x[place - 1]
    return falls == 0 and not has_nan(x)


def count_up_to(ends: Floats, number: float) -> int:
    """By bisection of sorted ends."""
    low, high = 0, len(ends)
    while low < high:
        middle = (low + high) >> 1
        if ends[middle] <= number:
            low = middle + 1
        else:
            high = middle
    return low


def _merge_runs(keys: Floats, source: Floats, target: Floats, width: int) -> None:
    size = len(keys)
    for start in range(0, size, 2 * width):
        middle, end = min(start + width, size), min(start + 2 * width, size)
        left, right = start, middle
        for place in range(start, end):
            takes_left = right == end or (
                left < middle and keys[int(source[left]) - 1] <= keys[int(source[right]) - 1]
            )
            target[place] = source[left if takes_left else right]
            left += takes_left
            right += not takes_left


def order(keys: Floats, ranks: Floats, spare: Floats) -> bool:
    """The one-based positions that sort the keys, with ties as they were: a merge sort."""
    for place in range(len(keys)):
        gap = place
        while gap % _RUN and keys[int(ranks[gap - 1]) - 1] > keys[place]:
            ranks[gap] = ranks[gap - 1]
            gap -= 1
        ranks[gap] = place + 1
    width = _RUN
    while width < len(keys):
        _merge_runs(keys, ranks, spare, width)
        _merge_runs(keys, spare, ranks, 2 * width)
        width *= 4
    return not has_nan(keys)


def _gather_below(x: Floats, low: int, high: int, pivot: float, takes_equal: bool) -> int:
    """Lomuto's partition, with no branch for the processor to guess wrongly."""
    for place in range(low, high):
        number = x[place]
        x[place] = x[low]
        x[low] = number
        low += (number < pivot) | (takes_equal & (number == pivot))
    return low


def smallest(x: Floats, rank: int) -> float:
    """The element of a zero-based rank, by Hoare's selection. It rearranges `x`."""
    low, high, state = 0, len(x), 1
    while True:
        state = (state * 48271) & 0x7FFFFFFF
        pivot = x[low + ((state * (high - low)) >> 31)]
        middle = _gather_below(x, low, high, pivot, False)
        if rank < middle:
            high = middle
        elif middle > low and rank > middle:
            low = middle
        else:
            low = _gather_below(x, middle, high, pivot, True)
            if rank < low:
                return pivot


def _slot(number: float, table: Floats, slots: Ints) -> int:
    """Where a number is in a hash table of one-based positions, or where it would go."""
    is_whole = number == floor(number) and abs(number) < 1e18
    mixed = (int(number) if is_whole else int(log(abs(number)) * 1e15)) * 0x5851F42D4C957F2D
    slot = (((mixed >> 33) & 0x7FFFFFFF) * len(slots)) >> 31
    while slots[slot] and table[slots[slot] - 1] != number:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


def match(x: Floats, table: Floats, found: Floats, slots: Ints) -> bool:
    """The first one-based position of each number in the table, or 0. There are more slots."""
    if has_nan(x) or has_nan(table):
        return False
    if min(len(x), len(table)) <= _SMALL_TABLE:
        for place in range(len(x)):
            first = 0
            while first < len(table) and table[first] != x[place]:
                first += 1
            found[place] = first + 1 if first < len(table) else 0
        return True
    for place in range(len(slots)):
        slots[place] = 0
    for place in range(len(table) - 1, -1, -1):
        slots[_slot(table[place], table, slots)] = place + 1
    for place in range(len(x)):
        found[place] = slots[_slot(x[place], table, slots)]
    return True


def product(a: Floats, b: Floats, result: Floats, rows: int, inner: int) -> bool:
    """The matrix product; all are stored column by column."""
    columns = len(b) // inner
    nothing = 0.0 if columns >= _WIDE else nan  # a factor that can be passed over, if `a` is finite
    for place in range(len(a) if columns >= _WIDE else 0):
        nothing += 0.0 * a[place]
    for column in range(columns):
        for row in range(rows):
            result[column * rows + row] = 0.0
        for step in range(inner):
            factor = b[column * inner + step]
            for row in range(0 if factor == nothing else rows):
                result[column * rows + row] += factor * a[step * rows + row]
    return not has_nan(result)


def _eliminate(target: Floats, first: int, a: Floats, size: int, step: int, pivot: int) -> None:
    """One step of Gauss's elimination, on the columns of `target` from `first` on."""
    for start in range(first * size, len(target), size):
        lead = target[start + pivot]
        target[start + pivot] = target[start + step]
        target[start + step] = lead
        for row in range(step + 1, size):
            target[start + row] -= lead * a[step * size + row]


def factorise(a: Floats, b: Floats, size: int) -> float:
    """Gauss's elimination on `a`, with the same steps on `b`. Gives the determinant, or NaN."""
    largest, determinant = 0.0, 1.0
    for number in a:
        largest = max(largest, abs(number))
    for step in range(size):
        start, pivot = step * size, step
        for row in range(step + 1, size):
            pivot = row if abs(a[start + row]) > abs(a[start + pivot]) else pivot
        lead = a[start + pivot]
        if not abs(lead) > _SMALLEST_PIVOT * largest:
            return nan
        determinant *= lead if pivot == step else -lead
        a[start + pivot] = a[start + step]
        a[start + step] = lead
        for row in range(step + 1, size):
            a[start + row] *= 1 / lead
        _eliminate(a, step + 1, a, size, step, pivot)
        _eliminate(b, 0, a, size, step, pivot)
    return determinant


def solve(a: Floats, b: Floats, size: int) -> bool:
    """Overwrite `b` with the solution of `a x = b`, and `a` with its factors."""
    if isnan(factorise(a, b, size)):
        return False
    for start in range(0, len(b), size):
        for step in range(size - 1, -1, -1):
            b[start + step] /= a[step * size + step]
            for row in range(step):
                b[start + row] -= b[start + step] * a[step * size + row]
    return not has_nan(b)


def cholesky(a: Floats, size: int) -> bool:
    """Overwrite a positive definite matrix with its upper triangular factor."""
    for column in range(size):
        start = column * size
        for row in range(column + 1):
            rest = a[start + row]
            for step in range(row):
                rest -= a[row * size + step] * a[start + step]
            if row == column and not rest > _SMALLEST_PIVOT * a[start + row]:
                return False
            a[start + row] = sqrt(rest) if row == column else rest / a[row * size + row]
        for row in range(column + 1, size):
            a[start + row] = 0.0
    return not has_nan(a)


def index(stream: RandomStream, n: int) -> int:
    return rejection_index(stream, n, mask_for(n))


def normalise(weights: Floats) -> int:
    """Make weights sum to one. Gives the number that are positive; 0 if any is not allowed."""
    total, positive = 0.0, 0
    for weight in weights:
        if not weight >= 0:
            return 0
        total += weight
        positive += weight > 0
    for place in range(len(weights)):
        weights[place] /= total
    return positive if isfinite(total) else 0


def draw_weighted(stream: RandomStream, shares: Floats, origins: Ints, result: Ints) -> None:
    """With replacement, from shares in descending order."""
    for place in range(len(result)):
        target, chosen, reached = stream.uniform(), 0, shares[0]
        while chosen < len(shares) - 1 and reached < target:
            chosen += 1
            reached += shares[chosen]
        result[place] = origins[chosen]
