"""Changing one variable never changes another, however the value came to be shared."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.runtime.environment import Owned

CHANGES = {
    "c(1, 2, 3)": ["x[2] <- V", "x[[1]] <- V", "x[length(x) + 1] <- V", "x[1:2] <- V", "names(x)[1] <- V"],
    "matrix(1:4 / 2, 2)": ["x[1, 2] <- V", "x[, 1] <- V", "x[3] <- V"],
    "list(a = 1:3 / 2, b = list(c = 1:2 / 2))": [
        "x$a[2] <- V", "x$b$c[1] <- V", "x[[2]][[1]][2] <- V", "x[['a']][4] <- V", "x$z <- V", "x$b[[2]] <- V",
    ],
    "data.frame(a = 1:3 / 2, b = 0)": ["x$a[2] <- V", "x[1, 'b'] <- V", "x[[2]][3] <- V", "x[2, 1] <- V"],
}  # fmt: skip
KEEPS = [
    "x", "list(x)", "(function(v) v)(x)", "get('x')", "x[]", "x[1]", "x[[1]]", "x[[length(x)]]", "c(x)",
    "as.list(environment())$x", "unclass(x)", "if (is.list(x)) x$a", "if (is.list(x)) x$b", "t(x)",
    "local({ y <- x; y })", "lapply(x, identity)", "mget('x', globalenv())", "+length(x)", "rev(x)",
]  # fmt: skip


@given(st.sampled_from(list(CHANGES)), st.data(), st.booleans())
def test_a_kept_value_stays_as_it_was(shared_r, start, data, in_loop):
    def changes(first):
        chosen = data.draw(st.lists(st.sampled_from(CHANGES[start]), min_size=1, max_size=4))
        return "; ".join(change.replace("V", str(first + n)) for n, change in enumerate(chosen))

    keep = data.draw(st.sampled_from(KEEPS))
    code = f"""{changes(10)}; kept <- {keep}; before <- deparse(kept); {changes(20)}
               stopifnot(identical(before, deparse(kept)))"""
    shared_r(
        f"rm(list = ls()); x <- {start}; " + (f"for (i in 1:3) {{ {code} }}" if in_loop else code)
    )


@pytest.mark.parametrize(
    "change",
    [
        "x[i] <- length(x)",
        "d$a[i] <- d$a[1]",
        "d[i, 'a'] <- nrow(d)",
        "e$v[i] <- 1",
        "l$p$q[i] <- 1",
    ],
)
def test_a_replacement_in_a_loop_does_not_copy_each_time(r, change, monkeypatch):
    r(
        "x <- numeric(50); d <- data.frame(a = x); e <- new.env(); e$v <- x; l <- list(p = list(q = x))"
    )
    copies = []
    make_box = Owned.__init__
    monkeypatch.setattr(Owned, "__init__", lambda *args: copies.append(1) or make_box(*args))
    r(f"for (i in 1:50) {change}")
    assert 1 <= len(copies) <= 4
