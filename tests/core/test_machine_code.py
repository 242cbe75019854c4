"""Machine code on vectors, names, strings, matrices and closures must agree with the evaluator."""

import random
import re
from pathlib import Path

import pytest

from rlite.interpreter import compiler, hotspots
from rlite.interpreter.native import boxes, dictionaries, layout

SETUP = """
set.seed(3); a <- 1.5; k <- 2L; word <- "b"; v <- c(4, 1.5, -2, 8); n <- c(3L, 1L, 2L, 1L); none <- NULL
flags <- c(TRUE, FALSE, TRUE, TRUE); gaps <- c(2, NA, 5, NaN); holes <- c(1L, NA, 3L, 4L); empty <- numeric()
named <- c(a = 1, b = 2.5, c = -1, d = 0); words <- c("a", "b", "d", "a"); m <- matrix(c(4, 1, 2, 3), 2)
tall <- matrix(1:8, 4); titled <- matrix(c(2, 1, 1, 3), 2, dimnames = list(c("a", "b"), c("x", "y")))
d <- data.frame(u = 1:4 / 2, g = c("a", "b", "a", "c")); p <- list(k = 2L, w = c(1, 2, 4, 8))
e <- new.env(); e$n <- 0; count <- 0; seen <- numeric(4); out <- w <- s <- NULL; before <- list(v, n, m, d, p, seen)
twice <- function(x, by = 2) x * by
bump <- function(by = 1) { count <<- count + by; if (count %% 7 == 0) NA > 1 else count }
mark <- function(at) { seen[at] <<- seen[at] + 1; e$n <- e$n + 1; sqrt(3 - seen[at] %% 5) }
pieces <- function(x) if (length(x) < 2) x else c(pieces(x[x < x[1]]), x[x == x[1]], pieces(x[x > x[1]]))
swap <- function(x, i) { x[c(1, i)] <- x[c(i, 1)]; x }
grown <- function(size) { x <- c(); for (j in seq_len(size)) x[j] <- j / 2; x }
using <- function(f, x, ...) f(x, ...)
noisy <- function(x, extra = NULL) { y <- x + runif(1); if (is.null(extra)) y else y + extra }
scaled <- function(x) { by <- function(z) z / (1 + abs(x[1])); by(x) }
kind <- function(x) switch(x, a = , b = 1L, c = "three", { x <- 4; x })
both <- function(x) if (length(x) > 2) list(mid = mean(x), rest = x[-1]) else list(mid = 0L, rest = x)
middle <- function(x) { s <- 0; for (j in 1:2) { parts <- both(x * j); s <- s + parts$mid }; s }
pair <- both(v); listed <- list(); moved <- function(state) list(mid = state$rest[1], rest = state$rest + state$mid)
cube <- array(1:8 / 2, c(2, 2, 2)); series <- ts(c(3, 1, 4, 1), start = 2000); numbers <- list(2, 3, 5, 7)
runs <- list(1:2, 3L, integer(), 4:7); down <- function(x) if (x < 1) 0 else 1 + Recall(x - 1)
drawn <- function(data, i) { b <- data[i, ]; sum(b$u[b$g == "a"]) + nrow(b) }
group <- factor(c("b", "a", NA, "b"), c("b", "c", "a")); other <- factor(c(2, 1, 1, 2)); d$f <- factor(words)
asks <- function(x, y, how = c("a", "b")) { if (missing(y)) y <- 2; how <- match.arg(how); switch(how, a = x + y, b = missing(x)) }
tally <- function(x) { k <- 0; up <- function(by) k <<- k + by; for (z in x) up(z); up(k) + k }
adder <- function(total) function(x) total <<- total + x; add <- adder(0)
area <- function(x) UseMethod("area"); area.box <- function(x) x$side^2; box <- structure(list(side = 3), class = "box")
people <- lapply(1:4, function(j) list(age = j / 2, id = j, name = letters[j], marks = c(j, 2))); person <- people[[2]]
grids <- list(m, m * 2, matrix(1:6 / 2, 2), t(m)); cz <- 0.5 + 1i; point <- list(x = 1, at = list(row = 1L, column = 2))
late <- function(x, y) { u <- runif(1); if (u < 0.5) y + u else c(x, u)[1] - y }; passed <- function(x) c(m = twice(sum(x)), late(x, x[1]))
lazy <- function(x, size = length(x), u = runif(1)) { x <- c(x, 1); for (j in 1:2) if (j > x[1]) x <- x * u; size + sum(x) }
older <- function(who, by) { who$age <- who$age + by; who$marks[2] <- by; if (by > 2) who$id <- 0L; who }
report <- function(x) { res <- list(); res$total <- sum(x); res[["rest"]] <- x; res$rest[1] <- 0L; class(res) <- "report"; res }
area.report <- function(x) x$total; `first<-` <- function(x, value) { x[1] <- value; x }
stacked <- function(size, row) { all <- NULL; for (j in seq_len(size)) all <- rbind(all, row * j); all }
shaped <- function(x) { for (j in 1:2) { y <- x * j; if (j == x[1]) next; dim(y) <- c(2, length(y) / 2); colnames(y) <- c("p", "q"); x <- c(y) }; names(x) <- letters[1:4]; x }
history <- c(); memo <- NULL; record <- function(x, by) { history <<- c(history, x); history[1] <<- by; if (by > 2) history <<- rev(history)[-1]; sqrt(by - length(history) %% 3) }
recalled <- function(j, x) { if (is.null(memo) || is.na(memo[j])) memo[j] <<- x; log(memo[j] - 1) }; centred <- scale(tall)
fitted_by <- function(x, rounds) { b <- c(1, 2); for (j in seq_len(rounds)) { b <- m %*% b / 4; if (b[1] > x) break }; b }
search <- function(x, j) { if (j > 3) return(NULL); if (x[j] > 2) return(x); found <- search(x, j + 1); if (!is.null(found)) return(found); NULL }
deep <- function(f, j, ...) if (j < 1) f(...) else deep(f, j - 1, ...) + 1; until <- function(x) { for (j in 1:3) if (j > x) return(j); warning("late"); 0 }
`+.report` <- function(x, y) report(x$rest + y$rest); `%>%` <- magrittr::`%>%`
labelled <- array(1:12 / 2, c(2, 3, 2), list(NULL, size = c("a", "b", "d"), c("x", "y"))); wide <- data.frame(a = 1:4 / 2, b = 4:1, d = flags); even <- data.frame(a = v, b = 1)
fit <- lm(u ~ v, d); rules <- list(mid = median, top = function(x) max(x) + 1L); jump <- function() v <<- rev(v) + 1
spread <- function(s, centre) { if (k > 9) return(0); rnorm(sd = s, mean = centre, 1) }; swapped <- function(x, y) { if (k > 9) return(0); cor(x, y) + sum(y[1], x) }
reseeded <- function(seed) { u <- runif(1); set.seed(seed * 7); sqrt(rnorm(2) + 2 * u) }
store <- list2env(list(a = 1, b = "b", d = v, c = NULL)); same <- store; put <- function(key, x) { store[[key]] <- x; sqrt(3 - length(x) - i %% 3) }
steps <- function(x) { key <- as.character(x); if (exists(key, store)) return(get(key, envir = store)); y <- if (x < 2) 0L else 1L + steps(x %/% 2); assign(key, y, store); y }
plus <- function(by) function(x) x + by; sure <- function(by, times = 2) { force(by); function(x) times * x + by }; chain <- function(f, g) function(x) g(f(x))
later <- function(make, x) { f <- make(x); x <- x * 2; f(1) + f(x) }; kept <- function(make, x) { y <- x; f <- make(y); y[1] <- 0; f(y) }; held <- function(x) { o <- boxed(x); x <- 0; o$get() }
boxed <- function(own) list(get = function() own, add = function(by) own <<- own + by); used <- function(x, by) { o <- boxed(x); p <- boxed(1); o$add(by); p$add(o$get()); o$get() + o$add(1) * p$get() }
walked <- function(x, by) { been <- logical(4); total <- 0; step <- function(j) x[j] * by; go <- function(j) { if (j > 4 || been[j]) return(0); been[j] <<- TRUE; total <<- total + step(j); x[j] <<- j; sum(x * been) + go(j + 1) + sum(x) }; c(go(2), go(1), total, x) }
trail <- function(x, twice) { path <- 0; go <- function(j) { if (j < 1) return(path); path <<- c(path, twice(x)); path + sum(go(j - 1)) }; go(2) }
bag <- list(v, 2L, NULL, "a", n); nest <- list(list(1, 2), list(), list(v, list(3))); root <- NULL; queue <- list(list(at = 1, need = v), list(at = 2L, need = 0))
insert <- function(node, key) { if (is.null(node)) return(list(key = key, left = NULL, right = NULL)); if (key < node$key) node$left <- insert(node$left, key) else node$right <- insert(node$right, key); node }
keys <- function(node) if (is.null(node)) NULL else c(keys(node$left), node$key, keys(node$right)); planted <- function(x) { top <- NULL; for (key in x) top <- insert(top, key); top }
leaves <- function(x) if (is.list(x)) sum(0, unlist(lapply(c(x, list(0)), leaves))) else length(x); rows <- function(size, x) { all <- vector("list", size); all[[1]] <- x; for (j in 2:size) all[[j]] <- c(all[[j - 1]], j); all }
local_copy <- function(x) { bag[[1]] <- x; bag[[1]][1] <- 0; bag }; push <- function(x) { bag[[length(bag) + 1]] <<- x; sqrt(2 - length(bag) %% 4) }
guarded <- function(x) { y <- tryCatch({ z <- log(x); if (z[1] > 1) stop("large"); z }, error = function(e) -1, warning = function(w) NA); suppressWarnings(return(y + sqrt(x))) }
orders <- function(x) if (length(x) <= 1) list(x) else do.call(c, lapply(seq_along(x), function(j) lapply(orders(x[-j]), function(rest) c(x[j], rest))))
grow <- function(x, by, ...) UseMethod("grow"); grow.default <- function(x, by = 1, ...) if (is.list(x)) x$total + by else x * by; grow.report <- function(x, by = 2, ...) { x$total <- x$total * by; NextMethod() - 1 }
moves <- function(j, x) if (j > 0) { moves(j - 1, rev(x)); bag[[length(bag) + 1]] <<- x; moves(j - 1, x) }; piled <- function(x) if (length(x) == 1) matrix(x) else do.call(rbind, lapply(seq_along(x), function(j) cbind(x[j], piled(x[-j]))))
naming <- 'typeof'; aged <- function(f, by) { f$y <- f$y + by; f$z[2] <- by; f$new <- by > 2; f }; cohort <- function(y, by) { f <- data.frame(y, z = 0L, new = NA); for (j in 1:2) f <- aged(f, by); f }
perms <- function(x) { if (length(x) == 1) return(matrix(x)); all <- NULL; for (j in seq_along(x)) all <- cbind(all, rbind(x[j], perms(x[-j]))); all }
"""
STATE = "list(mget(c('v', 'w', 's'), ifnotfound = 'gone'), as.list(store), bag, nest, root, queue, a, k, word, n, flags, named, words, m, tall, titled, d, p, e$n, count, seen, out, cube, series, numbers, pair, listed, people, person, grids, cz, point, runs, history, memo, labelled, even, wide, before, add(0), runif(1))"

# Each hole is filled from the list of its name; where that ends the nesting, from its first line.
FORMS = {
    "num": """a; k; i; 2; 0.5; 1L; TRUE; v[at]; n[[at]]; named[at]; named["b"]; p$k; d$u[at]; m[2, 1]; runif(1); count
        <num> + <num>; <num> * <num>; <num> > <num>; <num> %% 3; <num>^2; sum(<vec>); mean(<vec>); max(<vec>, <num>)
        min(<vec>); length(<any>); prod(<vec>); var(<vec>); sd(<vec>); median(<vec>); <vec>[<at>]; which.max(<vec>)
        any(<test>); all(<test>); sum(<vec>, na.rm = TRUE); cor(<vec>, <vec>); nrow(<mat>); <mat>[<at>, 1]; sum(<mat>)
        twice(<num>); bump(); bump(k); mark(at); add(<num>); area(box); kind(<word>); noisy(<num>); noisy(a, <num>)
        if (<num> > 1) <num> else <num>; <word> == <word>; <word> %in% <words>; named[<word>]; d[at, "u"]; e$n
        titled[<word>, "y"]; round(<num>, 1); quantile(<vec>, 0.3); mean(<vec>, trim = 0.25); IQR(<vec>); is.null(<any>)
        sample(<vec>, 1); sample(4, 1, prob = abs(<vec>)); using(max, <vec>, <num>); switch(at, 1, <num>, 3L); mad(<vec>)
        dpois(<num>, 2); dgamma(<num>, 2, scale = 3); pbinom(<num>, 5, 0.5); factorial(at); match(<num>, <vec>); lgamma(<num>)
        middle(<vec>); <list>$mid; pair$mid; length(listed); cor(runif(4), <vec>); cor(<vec>, <vec>, method = 'kendall'); cor(<vec>, sample(n), method = 'spearman'); rnorm(sd = <num>, mean = <num>, 1)
        cube[<at>, 1, 2]; series[<at>]; mean(series); numbers[[<at>]]; down(at); drawn(d, <index>); log(<num>, 2); log(<num>, <num>)
        atan2(<num>, <num>); choose(i, <num>); factorial(<num>); anyDuplicated(<vec>); length(series); sum(cube); d[<index>, ][1, "u"]
        asks(<num>); asks(<num>, <num>, <word>); tally(<vec>); <num> %% <num>; <num> %/% -2; identical(<num>, <any>); isFALSE(<num>)
        bitwShiftL(i, <num>); bitwShiftR(<num>, 1L); <num> | <num>; <num> && <num>; holes[at]; gaps[at]; holes[at] * k; exp(<num>)
        bitwAnd(i, 6L); isTRUE(<num>); weighted.mean(<vec>, p$w); xor(<num>, <num>); is.finite(<num>); nrow(d); log1p(<num>)
        anyNA(<any>); is.nan(<num>); is.unsorted(<vec>); setequal(<vec>, <vec>); is.element(<num>, <vec>); sum(tcrossprod(<mat>, <mat>))
        spread(runif(1), runif(1)); swapped(runif(4), rnorm(4)); late(<num>, <num>); late(<vec>, runif(1)); lazy(<vec>); lazy(<vec>, <num>); people[[<at>]]$age; <person>$id; area(report(<vec>)); point$at$row
        gamma(<num>); beta(<num>, <num>); lchoose(i, <num>); lbeta(<num>, 2); signif(<num> / 7, <at>); round(<num> / 8, 2); asinh(<num>); det(<mat>)
        is.vector(<any>); is.list(<any>); is.matrix(<any>); is.numeric(<any>); is.integer(<any>); is.atomic(<any>); is.function(twice); NCOL(<any>)
        inherits(<any>, "report"); inherits(<words>, "factor"); identical(<vec>, <vec>); Mod(<complex>); Re(<complex>); Im(<complex>); abs(<complex>)
        max(<table>); length(<table>); sum(<table> == 1); <table>[[<at>]]; median(<table>); sd(<table>); max(rle(<vec>)$lengths); grids[[<at>]][2, <at>]
        findInterval(<num>, <vec>); do.call(twice, list(by = <num>, <num>)); do.call("sum", <list>); Reduce(`+`, <vec>); Reduce(max, numbers, <num>)
        with(d, sum(u[g == <word>]) + <num>); with(p, k * <num>); with(d[<index>, ], sum(u)); sd(<vec>, na.rm = TRUE); median(<vec>, TRUE); var(<vec>, na.rm = TRUE); which.min(<vec>)
        record(<num>, <num>); record(<vec>, at); recalled(i %% 7 + 1, <num>); deep(max, at, <vec>, <num>); deep(twice, 2, by = <num>, a); until(<num>); <vec>[i]; <words>[i]; sum(<table2>)
        grow(report(<vec>)); grow(by = <num>, report(v)); grow(report(v), <num>, 3); grow(<any>, 2); nlevels(<words>); nrow(subset(d, u > <num>)); subset(d[<index>, ], g == <word>)$u[1]; d[<index>, ][<index>, ]$f[1] == <word>
        <table>[<at>] - <table>[1]; <table>[<word>]; <table>[["2"]]; tapply(<vec>, flags, sum)["TRUE"]; diff(tapply(<vec>, other, mean)); diff(table(other)); diff(named, <at>)[1]; sum(startsWith(<words>, <word>))
        rules[[at %% 2 + 1]](<vec>); rules[[names(rules)[<at> %% 2 + 1]]](<num>); <word> < <word>; sum(<words> >= <word>); order(<words>)[1]; length(pieces(as.character(<words>))); dim(cube)[<at>]; dim(<any>)[1]; Mod(<num>); Arg(<num>); ({ bump(); if (i > 18) stop('late'); <num> })
        endsWith(paste(<word>, i), "1"); sum(grepl("a", <words>)); grepl(<word>, paste0(word, "ab"), fixed = TRUE); subset(data.frame(y = <vec>, z = v), y > z)$z[1]
        (report(<vec>) + report(v))$total; <vec> %>% sum; <num> %>% twice(2, by = .); runs[[k]][1]; people[[k - 1]]$age; centred[<at>, 2]; nrow(centred); is.null(search(<mat>, 1)); nrow(search(<mat>, at))""",
    "errand": """besselI(a, 0); fivenum(v)
        digamma(<num>); norm(<mat>, "F"); fivenum(<vec>); max.col(<mat>); eigen(crossprod(<mat>))$values; svd(<mat>)$d; rank(<vec>, ties.method = "random"); stats::sd(<vec>)
        approx(1:4, <vec>, <num>)$y; MASS::mvrnorm(<at>, c(0, <num>), m); cor(<vec>, runif(4), method = "spearman"); jitter(<vec>); kronecker(<mat>, m); combn(<vec>, 2, sum)
        wilcox.test(<vec>, rnorm(3))$p.value; quantile(<vec>, 0.3, type = 6); cut(<vec>, 3, labels = FALSE); reseeded(<num>); grepl(<word>, <words>); append(<vec>, <num>, <at>)
        outer(<vec>, 1:2, "twice"); order(<words>, <vec>); cospi(<vec>); sinpi(<any>); tanpi(<num> / 3); rsignrank(<at>, 5); qr.solve(m, <vec>); ave(<vec>, n, FUN = "bump"); rowsum(<vec>, n); ecdf(<vec>)(1)
        scale(<mat>); sum(scale(<mat>)[<index>, 1] * 2); max(crossprod(scale(<mat>))); norm(<any>, "2"); norm(<mat>); norm(<mat>, "I"); as.numeric(filter(<vec>, 0.5, "recursive")); filter(<vec>, 1:2)[<at>]; seq.int(<num>, <num>); sum(na.omit(<vec>))""",
    "keyed": """store[[word]]; steps(i)
        store[[<word>]]; is.null(store[[paste0(i %% 5)]]); exists(<word>, envir = store); exists(<word>, store, inherits = FALSE); get(<word>, store); put(<word>, <num>)
        put(paste(at), <any>); steps(<num>); assign(<word>, <num>, envir = store); same[[<word>]]; store$a; length(store); exists("out", store); c(put(word, i), store[[word]])""",
    "made": """plus(a)(1); later(sure, a)
        plus(<num>)(<vec>); sure(<vec>, <num>)(1); later(plus, <num>); later(sure, <vec>); kept(plus, <vec>); kept(sure, <vec>); chain(plus(<num>), sqrt)(<num>); held(<num>)
        used(<num>, <num>); used(<vec>, <vec>); walked(<vec>, <num>); walked(v, runif(1)); trail(<num>, sqrt); trail(<vec>, function(z) -z); trail(<vec>, twice); sapply(<vec>, plus(<num>))""",
    "bag": """bag; runs; nest; numbers; list(); queue; grids
        list(<any>, <item>); c(<bag>, <bag>); c(<bag>, list(<vec>)); c(<bag>, <num>); <bag>[<index>]; <bag>[-1]; rev(<bag>); rep(<bag>, 2); sample(<bag>, 2); vector("list", at); rows(at + 1, <any>)
        lapply(<bag>, function(x) <any>); lapply(<bag>, rev); lapply(<vec>, seq_len); replicate(2, <any>, simplify = FALSE); planted(<vec>); insert(root, <num>); local_copy(<any>); as.list(named); <item>""",
    "item": """bag[[at]]; runs[[at]]; nest[[1]]
        <bag>[[<at>]]; <bag>[[1]][[<at>]]; queue[[<at>]]$need; <bag>$left; unlist(<bag>); lengths(<bag>); length(<bag>); leaves(<bag>); keys(planted(<vec>)); keys(root); push(<any>); is.null(<item>)
        is.list(<item>); is.numeric(<item>); sapply(<bag>, length); Reduce(`+`, <bag>); names(<bag>); guarded(<num>); try(<vec>, silent = TRUE); with(as.list(c(named, z = <num>)), b * z); c(named, y = <vec>, <vec>); c(y = c(<num>, a), c(k, 2), z = <num>)
        Map(function(x, y) x + y, <vec>, <vec>); Filter(function(x) x > <num>, <vec>); Filter(length, <bag>); Filter(is.numeric, <bag>); do.call(c, <bag>); do.call(rbind, <bag>); do.call("cbind", lapply(<vec>, function(z) <vec> * z))
        Reduce(`+`, <vec>, accumulate = TRUE); Reduce(max, <vec>, <any>, accumulate = TRUE); named[group[<at>]]; v[other]; as.integer(<words>); m[other[at], <at>]; orders(n[1:at]); piled(n[1:at]); moves(at, <any>); do.call(cbind, grids); do.call(rbind, list(<mat>, <mat>)); do.call(c, lapply(runs, list))
        seen[1 + (mark(1) > 0)]; seen[c(1, mark(1) * 0 + 1)] + seen[1]; v[length(jump())]; v[late(1, length(jump())) * 0 + 2]
        cohort(<vec>, <num>); cohort(v, <any>); cohort(<any>, 1)[<at>, 2]; data.frame(y = <any>, z = <word>); aged(data.frame(y = <num>, z = 1), i); length(cohort(v, 1)); cohort(v, 2)[<index>, ]$y; as.numeric(c('1.5', '-2e1', 'NA', ' 3')[<index>]); as.integer(intToBits(<num> - 3)); rnorm(3, <vec>, <vec>)
        (a <- <num>) + a; a * (a <- a + 1); twice(a, a <- <num>); with(data.frame(y = <vec>, z = <num>), y * z); nrow(data.frame(y = <word>, z = <vec>))
        cor(even); colMeans(even); cov(wide); (function(j) { rows <- even[j, ]; var(rows) })(<index>); replicate(2, { d$f <- sample(d$f); with(d, sum(u[f == <word>])) }); diag(gaps) %*% diag(<vec>); prod(<vec> * 1e-170, 1e-170)""",
    "table2": """table(n, flags)
        table(<vec>, <words>); <table2> / <num>; <table2> * <mat>; t(<table2>); <table2> - outer(rowSums(<table2>), <vec>); <table2>[<at>, ]; <table2> + <table>""",
    "table": """table(n); table(words); table(d$f); tapply(v, flags, mean)
        table(<vec>); table(<words>); table(<test>); tapply(<vec>, <words>, sum); tapply(<vec>, n, function(x) x[1] * a); sort(<table>); <table> * <vec>
        <table> + <table>; prop.table(<table>); rev(<table>); <table>[<index>]; cumsum(<table>); diff(<table>); unname(<table>); unique(<table>); table(factor(<vec>, 1:4)); table(factor(<words>, levels = c('d', 'a', 'b'))); table(factor(<vec>)); sapply(split(<vec>, <words>), max)""",
    "complex": """cz; cz; 2i; complex(real = a, imaginary = i)
        <complex> + <complex>; <complex> * <complex>; <num> - <complex>; <complex> / <complex>; <complex>^2; <complex>^3; -<complex>; Conj(<complex>)""",
    "person": """person; people[[at]]
        older(<person>, <num>); people[[<at>]]; list(age = <num>, id = k, name = <word>, marks = <vec>); if (<num> > 1) <person> else <person>""",
    "vec": """v; v; n; n; flags; named; p$w; d$u; 1:4; runif(4); gaps; holes; empty; m[, 1]; tall[, 2]; titled[1, ]; seen
        <vec> + <vec>; <vec> * <num>; <num> - <vec>; -<vec>; <vec> %/% 2L; abs(<vec>); c(<vec>, <num>); c(<num>, <num>)
        c(x = <num>, y = <num>); c(none, <vec>); <vec>[<index>]; rev(<vec>); sort(<vec>); sort(<vec>, TRUE); order(<vec>)
        cumsum(<vec>); cummax(<vec>); cumprod(<vec>); diff(<vec>); unique(<vec>); which(<test>); rep(<vec>, 2); rank(<vec>)
        rep(<vec>, each = 2); rep(<vec>, n); rep(<num>, length.out = at); head(<vec>, 2); tail(<vec>, -1); range(<vec>)
        ifelse(<test>, <vec>, <num>); pmin(<vec>, <num>); sample(<vec>); sample(<vec>, 3, TRUE); setdiff(<vec>, <vec>)
        sample(4, 2, prob = p$w); sample(<vec>, 4, TRUE, p$w); pieces(<vec>); swap(<vec>, at); grown(at - 1); twice(<vec>)
        scaled(<vec>); using(function(z) z + a, <vec>); sapply(<vec>, twice); sapply(<vec>, function(z, y) z + y, <num>)
        vapply(<vec>, function(z) z > 1, 0); replicate(3, <num>); apply(<mat>, 1, sum); colMeans(<mat>); diag(<mat>)
        seq(1, <num>, by = 0.5); seq(0, <num>, length.out = 3); seq_len(at - 1); as.integer(<vec>); as.numeric(<any>); sign(<vec>)
        dnorm(<vec>, <num>); rnorm(4, <vec>); rbinom(4, 3, 0.5); tabulate(n); quantile(<vec>, c(0.25, 0.9)); <mat>[<index>]
        seq(k, 9L, by = <num>); seq(<num>, i, by = 2L); seq(1L, <num>, length.out = 3); sqrt(<vec>)
        is.nan(<vec> / 0); is.infinite(1 / <vec>); intersect(<vec>, <vec>); rep_len(<vec>, at); rep.int(<vec>, at); <vec>[c(-1, -at)]
        runs[[<at>]]; series[<index>]; sample(series); union(<vec>, <vec>); d[<index>, ]$u; choose(<vec>, 2)
        <mat>[<at>, ]; solve(m, <vec>); drop(m %*% <vec>); unname(<vec>); if (i %% 2) <vec> else <num>; dim(<mat>)
        passed(<vec>); shaped(<vec>); setNames(<vec>, names(named)); setNames(<vec>, paste0("x", 1:4)); setNames(<vec>, <words>); named[c("d", "a")]; named[<words>]
        as.vector(<table>); as.numeric(<table>); rle(<vec>)$values; findInterval(<vec>, 1:3); <mat>[cbind(<vec>, 1)]; <mat>[<mat>]; <mat>[upper.tri(m)]; cube[<at>, , 2]; cube[<index>]
        unlist(lapply(<vec>, function(z) seq_len(z))); unlist(<list>); mapply(function(x, y) x * y, <vec>, <vec>); sapply(people, function(x) x$age); sapply(runs, length)
        seq(<num>, by = <num>, length.out = at); seq(<at>); diff(<vec>, <at>); replace(<vec>, <index>, <num>); rowSums(<mat>, na.rm = TRUE); backsolve(<mat>, <vec>); <person>$marks
        nchar(<words>); nchar(<vec>); nzchar(<words>); utf8ToInt(<word>); as.integer(strsplit(as.character(i * 7), "")[[1]]); as.numeric(<word>); as.numeric(paste0(i, at))
        labelled[<at>, , "y"]; labelled[1, <word>, <at>]; wide[[<at>]]; wide[, <word>]; wide[<index>, <at>]; sapply(wide, max); sapply(rules, function(f) f(<vec>)); jump(); fitted(fit) + <vec>; coef(fit); mahalanobis(tall^2, 1:2, <mat>)
        <errand>; <errand>; <made>; <item>; <item>; <keyed>; <keyed>; ave(<vec>, <words>); match(<vec>, <vec>); match(<words>, <words>); colMeans(centred); centred[, <at>]; as.vector(<table2>); sapply(<vec>, sqrt); Reduce(`*`, 1:20 / 9, accumulate = TRUE)""",
    "test": """flags; v > 1; is.na(gaps); words == word
        other == 1; <words> != 2L; <vec> > <num>; <vec> == <vec>; !<test>; <test> & <test>; <test> | <test>; gaps > 3; holes == 1; duplicated(<vec>); <vec> %in% <vec>; <words> != <word>; <words> == <words>; <words> == <num>""",
    "index": """n; -1; -at; 2:3; flags; -n; c(1, 1, 2); empty; 0:2
        <test>; <vec>; -<vec>; sample(4, 2); at:2""",
    "at": "at; 1; 2L; i %% 2 + 1\n<num>",
    "mat": """m; m; tall; titled
        <mat> + <mat>; <mat> * <num>; <mat> - <vec>; t(<mat>); t(<vec>); <mat> %*% <mat>; <mat> %*% <vec>; <vec> %*% <mat>
        crossprod(<mat>); solve(m + diag(2) * i); chol(crossprod(m)); matrix(<vec>, 2); matrix(<num>, 2, 2); diag(<vec>)
        matrix(<vec>, ncol = 2, byrow = TRUE); cbind(<vec>, v); rbind(n, <num>); <mat>[<index>, ]; <mat>[, 2:1]; <mat>[<at>, , drop = FALSE]; sqrt(<mat>)
        sapply(<vec>, function(z) c(z, 1)); replicate(2, <vec>); apply(<mat>, 2, rev); ifelse(<mat> > 2, 1L, <num>)
        rbind(<mat>, <vec>); cbind(<num>, <mat>); rbind(<mat>, <mat>); cbind(<mat>, <mat>, v); rbind(x = <vec>, y = named); stacked(at - 1, <vec>); perms(n[1:at])
        outer(<vec>, <vec>); <vec> %o% named; outer(<vec>, n, "-"); outer(<vec>, <vec>, function(x, y) x > y); diag(<num>, 2); diag(<vec>, <at>); as.matrix(<vec>)
        matrix(<vec>, 2, <at>); matrix(<vec>, 2, dimnames = list(NULL, c("x", "y"))); sweep(<mat>, 2, <vec>); sweep(<mat>, 1, 1:2, "/"); row(<mat>); lower.tri(<mat>, TRUE)
        chol2inv(<mat>); forwardsolve(m, <mat>); tcrossprod(<mat>); grids[[<at>]]; cube[, <at>, ]; cube[<index>, , 1]; Reduce(`%*%`, grids[1:2]); prop.table(<mat>)
        fitted_by(<num>, at - 1); search(<mat>, at); which(<mat> > <num>, arr.ind = TRUE); t(centred) %*% <vec>; centred %*% <mat>; centred[<index>, ]; centred * 2; cov(<mat>); cor(<mat>); var(tall * <vec>); labelled[, , <at>] + 1""",
    "word": """word; d$f[at]; "a"; words[at]; d$g[at]
        paste(<word>, <num>); paste0(<word>, i, <word>); paste(<words>, collapse = <word>); paste(<vec>, <words>, sep = "-", collapse = ""); as.character(i * 25000); as.character(<num>)
        substr(<word>, <num>, at); toupper(<word>); tolower("Éa"); intToUtf8(<vec> + 96); substring(paste0(<word>, "ñb"), at); as.character(-i)
        names(which.max(<table>)); names(which.min(named * <vec>)); names(sort(<table>, decreasing = TRUE))[1]; names(which(named > <num>))[1]; names(<table>)[<at>]; levels(<words>)[<at>]; names(sort(named + <vec>))[2]
        sprintf('%d of %s', <num>, <any>); sprintf('%s%%', <word>); class(<any>)[1]; typeof(<any>); mode(<any>); do.call(naming, list(<vec>)); using(match.fun(class), <any>)[1]; local({ word <- <word>; a <- 1; word }); (function(...) ..2)(<num>, <word>)
        sample(<words>, 1); if (<num> > 1) "b" else <word>; <words>[<at>]""",
    "words": """words; group; d$f; other; as.character(d$f); d$g; names(named); rownames(titled)
        c(<words>, <word>); rev(<words>); <words>[<index>]; unique(<words>); ifelse(<test>, "a", <word>); sample(<words>); head(<words>, 2)
        paste(word, n[<test>]); paste0(<vec> %/% 1, "x"); substring(word, which(<test>)); toupper(c(x = word)); paste(<words>, <vec>); as.character(<vec>); strsplit(<word>, "")[[1]]; strsplit(paste(<words>, collapse = <word>), "a")[[1]]; pieces(as.character(<words>)); names(d); sort(<words>); unlist(strsplit(paste0(i, <word>), NULL)); substring(<word>, 1:2, <at>); substr(<words>, n, 2); toupper(<words>)""",
    "list": "both(v); moved(pair)\nboth(<vec>); list(mid = <num>, rest = <vec>); moved(<list>); list(<word>, mid = <any>)",
    "any": "v; none; words; m\n<errand>; <bag>; <bag>; <item>; <vec>; <num>; <mat>; <words>; <word>; <test>; <list>; <list>[[2]]; <table>; <complex>; <person>; report(<vec>); <list>[[<at>]]; point; is.null(names(<table>))",
    "step": """out <- <any>
        out <- <any>; out <- <vec>; out <- <num>; out <- <mat>; a <- <num>; v <- <vec>; word <- <word>; out <- c(out, <num>)
        out[i] <- <num>; n[2 * i] <- <num>; out[2 * i] <- <word>; v[<at>] <- <num>; v[<index>] <- <num>; n[<index>] <- <vec>; flags[at] <- <num>; named[<word>] <- <num>
        m[<at>, ] <- <vec>; tall[<index>, 1] <- <num>; titled["a", <at>] <- <num>; words[at] <- <word>; d$u[at] <- <num>
        d[at, "u"] <- <num>; p$k <- <num>; p$w[<at>] <- <num>; e$n <- <num>; for (z in <vec>) { a <- z; <step> }; k <- <num>
        pair <- <list>; pair$mid <- <num>; listed[[i]] <- <any>; listed[[length(listed) + 1]] <- <any>; listed[[at]] <- <num>
        cube[2, <at>, 1] <- <num>; series[<at>] <- <num>; numbers[[at]] <- <num>; numbers[[2]] <- <num>; series <- <vec>
        people[[<at>]]$age <- <num>; people[[at]]$name <- <word>; people[[at]]$marks[<at>] <- <num>; people[[<at>]] <- <person>; person <- <person>; person$age <- <any>
        grids[[<at>]][1, <at>] <- <num>; grids[[at]] <- <mat>; runs[[at]][<index>] <- k; numbers[[at]] <- numbers[[1]] * <num>; cz <- <complex>; out <- <complex>; { cz <- <num>; out <- <complex>; if (i %% 3) cz <- <complex> }; { cz <- a; while (Mod(cz) < at) cz <- cz^2 + 1i; out <- is.complex(cz) }
        point$at$row <- <num>; point <- list(x = <num>, at = list(row = k, column = <vec>)); d$u <- <vec>; d$g <- <words>; p$w <- <vec>; p$w[2 * i] <- <num>; d$u[i] <- <num>
        first(v) <- <num>; diag(m) <- <num>; names(named) <- <words>; { w <- <vec>; <step>; dim(w) <- c(2, 2); <step>; a <- w[1, 2]; rownames(w) <- c("a", "b"); out <- w }
        { s <- NULL; for (j in seq_len(at - 1)) s <- rbind(s, <vec> * j); out <- s }; cube[<at>, , 1] <- <vec>; m[cbind(<vec>, 1)] <- <num>; for (who in people) a <- a + who$age
        runs[[k]][<at>] <- <num>; grids[[k + 1]][<at>, 1] <- grids[[k]][1]; people[[k]]$age <- people[[2]]$age + <num>; numbers[[k]] <- <any>; { k <- 3 - k; runs[[k]][1] <- i }
        even[<at>, ] <- <vec>[1:2]; wide[at, c('b', 'a')] <- list(<num>, <any>); wide[<at>, -1] <- c(<num>, sum(wide[at, 1:2])); even[at, ] <- unlist(even[<at>, 2:1]); a <- max(wide[<index>, -3]) + as.numeric(even[<index>, ])[2]; d[at, 1:2] <- list(<num>, <word>)
        even[<at>, <at>] <- <num>; even[[<word>]][2] <- <num>; wide[1, at] <- <num>; labelled[<at>, <word>, "x"] <- <num>; if (named[<word>] > <vec>) a <- i; a <- ncol(wide) + length(d)
        { w <- <table>; <step>; a <- max(w) }; { w <- d[<index>, ]; a <- sum(w$u) + nrow(w); <step> }; { w <- wide[sample(4, 3, TRUE), ]; s <- w$b; a <- with(w, sum(a)) }
        { w <- table(<vec>); <step>; s <- w / <num>; a <- s[[1]] }; { w <- t.test(<vec>, rnorm(3)); <step>; a <- w$p.value }; if (i %% 3 == 0) { w <- rle(<vec>); k <- length(w$values) }
        { w <- cor.test(v, runif(4)); s <- w$conf.int; a <- s[1] }; { w <- tapply(<vec>, <words>, mean); v <- v + 1; if (i == 17) log(-1); a <- w[[1]] }; { w <- <table2>; a <- sum(w) }
        { w <- eigen(crossprod(<mat>)); <step>; a <- w$values[1] }; { set.seed(<num>); <step> }; { w <- approx(1:4, <vec>, n = at + 1); s <- w$y; <step> }
        store[[<word>]] <- <any>; store[[paste(i %% 7)]] <- <num>; store[[word]] <<- <num>; { store[[<word>]] <- <num>; out <- <keyed> }; a <- put(<word>, <num>) + <keyed>
        bag <- <bag>; bag[[<at>]] <- <any>; bag[[i]] <- <item>; bag[<index>] <- <bag>; bag[[<at>]] <- NULL; bag[[<at>]][<at>] <- <num>; nest[[1]][[<at>]] <- <any>; root <- insert(root, <num>)
        { queue[[length(queue) + 1]] <- list(at = i, need = <vec>); if (<num> > 1) queue <- queue[-1]; queue[[1]]$at <- <num> }; for (z in <bag>) { out <- z; <step> }; runs[[at]] <- c(runs[[at]], <num>); v[k <- k %% 4L + 1L] <- <num>
        { w <- <any>; s <- <vec>; <step>; rm(w, "s"); <step> }; { w <- <num>; if (i %% 7 == 0) rm(w); out <- w }; { if (i %% 5) v <- <vec> else rm(v); a <- sum(v); v <- 1:4 }; { s <- i; rm(s); if (i == 9) rm(s); s <- 1 }
        out[i] <- tryCatch({ <step>; if (<num> > 2) stop('large'); w <- runif(1); <step>; log(w - 0.2) }, error = function(e) -1, warning = function(w) -2)
        if (i %% 3) <step> else <step>; k <- if (i %% 2) { <step>; 1L } else 2; switch(<word>, a = <step>, b = next)""",
}
_CHOICES = {
    name: [re.split(r";(?![^{]*})", line) for line in text.split("\n")]
    for name, text in FORMS.items()
}


def filled(rng, form, depth):
    return re.sub(r"<([a-z]+2?)>", lambda hole: generated(rng, hole[1], depth), form)


def generated(rng, kind, depth):
    lines = _CHOICES[kind]
    forms = (
        lines[0] if depth <= 0 or rng.random() < 0.25 else [f for line in lines[1:] for f in line]
    )
    text = filled(rng, rng.choice(forms), depth - 1)
    is_atom = kind == "step" or re.fullmatch(r"-?\w+", text.strip())
    return text.strip() if is_atom else f"({text.strip()})"


def program(seed):
    rng = random.Random(seed)
    steps = "; ".join(
        generated(rng, "step", rng.randint(2, 3)) for _ in range(rng.choice((1, 1, 2)))
    )
    value = generated(rng, "any", 3)
    return rng.choice((
        f"for (i in 1:20) {{ at <- i %% 4 + 1; {steps} }}",
        f"for (i in 1:20) {{ at <- i %% 4 + 1; {steps} }}",
        f"out <- lapply(rep(runs, 5), function(n) {{ at <- i <- length(n) + 1; {value} }})",
        f"out <- lapply(1:20, function(i) {{ at <- i %% 4 + 1; {value} }})",
        f"f <- function(i, v, n, m, at = i %% 4 + 1) {{ for (j in 1:2) {{ {steps} }}; {value} }}"
        "; out <- lapply(as.list(1:70), f, v, n, m)",
    ))  # fmt: skip


def small_program(rng, kind, form):
    """One form in a loop, with simple things in its holes."""
    text = filled(rng, form, rng.choice((0, 0, 1)))
    uses = {
        "table": "out <- as.vector({})",
        "table2": "out <- c(sum({}))",
        "index": "out <- v[{}]",
        "step": "{}",
    }
    return f"for (i in 1:20) {{ at <- i %% 4 + 1; {uses.get(kind, 'out <- {}').format(text)} }}"


def disagreement(r, code, monkeypatch):
    """How the result of hot code and machine code differs from cold code's, apart from rounding error."""
    code = f"withCallingHandlers({{ {code} }}, warning = function(w) {{ cat(conditionMessage(w)); invokeRestart('muffleWarning') }})"
    with monkeypatch.context() as patch:
        patch.setattr(hotspots, "WARM_UP", float("inf"))
        patch.setattr(compiler.Compiler, "guarded", False)
        r(SETUP)
        expected = r.attempt(code)
    r(f"expected <- {STATE}; {SETUP}")
    found = r.attempt(code)
    if found != expected:
        return f"{found} != {expected}"
    return r(f"""found <- {STATE}
        shape <- function(x) rapply(x, function(y) list(typeof(y), attributes(y), is.na(y)), how = "list")
        if (!isTRUE(same <- all.equal(found, expected, tolerance = 1e-9))) same
        if (!identical(shape(found), shape(expected))) all.equal(shape(found), shape(expected))""")


@pytest.mark.parametrize("batch", range(8))
def test_generated_programs_agree(shared_r, machine_runs, monkeypatch, batch):
    for seed in range(20 * batch, 20 * batch + 20):
        assert not disagreement(shared_r, program(seed), monkeypatch), program(seed)
    assert 0 in machine_runs


@pytest.mark.parametrize("kind", FORMS)
def test_each_form_agrees(shared_r, machine_runs, monkeypatch, kind):
    rng = random.Random(1)
    for form in (form for line in _CHOICES[kind][1:] for form in line):
        code = small_program(rng, kind, form)
        assert not disagreement(shared_r, code, monkeypatch), code
    assert 0 in machine_runs


@pytest.mark.parametrize("array", ("tall", "cube"))
@pytest.mark.parametrize("index", ("cells", "cells + 1 - 1", "-(-cells)", "(cells)", "cells > 1"))
def test_a_matrix_subscript_names_cells_however_it_is_written(
    shared_r, machine_runs, monkeypatch, array, index
):
    code = f"""x <- {array}^3; cells <- matrix(c(2, 1, 1, 2, 2, 2)[1:(2 * length(dim(x)))], 2)
        for (i in 1:20) a <- a + sum(x[{index}])
        for (i in 1:20) {{ x[{index}] <- i; a <- a + sum(x) }}"""
    assert not disagreement(shared_r, code, monkeypatch)


def test_a_long_chain_of_lists_is_left_to_the_evaluator(r, machine_runs):
    assert (
        r("""chain <- NULL; for (i in 1:5000) chain <- list(value = i, rest = chain)
        total <- 0; while (!is.null(chain)) { total <- total + chain$value; chain <- chain$rest }
        cat(total == sum(1:5000))""")
        == "TRUE"
    )


def test_more_strings_than_the_first_pool_holds(shared_r, machine_runs, monkeypatch):
    code = """out <- character(); word <- ""
        for (i in 1:6000) { out[i] <- paste("row", i %% 5000); if (i %% 4 == 0) word <- paste0(word, "x") }
        for (i in 1:6000) k <- k + (out[i] == paste0("row ", i))"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert 0 in machine_runs


def test_many_repeated_strings_are_numbered_once(shared_r, machine_runs, monkeypatch):
    code = """words <- sample(c(words, NA), 6000, TRUE)
        for (i in 1:6000) if (!is.na(words[i]) && words[i] == "a") words[i] <- "d" else k <- k + 1L"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert 0 in machine_runs


def test_growth_by_a_closure_is_undone_on_giving_up(shared_r, machine_runs, monkeypatch):
    code = """put <- function(j) { v[j] <<- j; v[j - 1] <<- v[j - 1] + 1; if (j %% 11 == 0) log(-1) else 0 }
        for (i in 5:90) a <- a + is.na(put(i))"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert any(machine_runs)


def test_corner_cases_agree(shared_r, machine_runs, monkeypatch):
    lines = Path(__file__).with_name("corner_cases.R").read_text(encoding="utf-8").splitlines()
    for line in lines[1:]:
        assert not disagreement(
            shared_r, f"out <- lapply(1:20, function(i) {line})", monkeypatch
        ), line
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "step",
    [
        "a <- a + drawn(d, sample(4))",
        "w <- d[sample(4), ]; a <- w$u[1] + nrow(w)",
        "w <- t.test(rnorm(5), v); a <- w$p.value",
        "w <- table(sample(3, 9, TRUE)); a <- max(w)",
        "out <- passed(runif(3))",
        "person <- older(person, i)",
        "people[[i %% 4 + 1]]$age <- i / 2",
        "out <- perms(1:3)",
        "out <- fitted_by(9, 3)",
        "a <- record(i, 2)",
        "cz <- cz^2 / 4 + 1i",
        "a <- grow(report(v), i)",
        "out <- piled(1:3)",
        "out <- c(spread = diff(range(v * i)), predict(lm(v ~ u, d), data.frame(u = i)))",
        "even[i %% 4 + 1, ] <- c(i, mean(as.numeric(wide[2, 1:2])))",
        "w <- d$f[i %% 4 + 1]; s <- sample(other); m[other[1], 1] <- max(table(s, d$f)) + (w == 'a')",
        "a <- tryCatch({ w <- v * i; if (sum(w) < 0) stop('low'); sum(w) }, error = function(e) 0)",
        "word <- sprintf('%d is %s', i, local({ k <- i; do.call(naming, list(k)) }))",
        "cz <- 0; while (Mod(cz) < 2) cz <- cz^2 + 1 + 1i",
        "a <- a + rules[[i %% 2 + 1]](v) + dim(cube)[3]",
        "out <- strsplit(paste(i, 'a', i), ' ')[[1]]",
        "m[1, ] <- t.test(v + i)$conf.int; v <- append(v, c(t.test(v)$conf.int)[1] / 9)",
        "a <- sum(cohort(runif(3), i)$y)",
        "out <- diff(tapply(sample(v), other, mean))",
        "w <- tapply(sample(v), words, max); a <- w['a'] - w['d']",
        "word <- names(which.max(table(sample(d$f, 3))))",
        "a <- sum(subset(d, f == levels(f)[i %% 3 + 1])$u) + sum(grepl('a', words))",
        "root <- insert(root, runif(1))",
        "a <- sum(rows(i %% 5 + 2, v)[[2]]) + leaves(nest)",
        "queue <- c(queue[-1], list(list(at = i, need = queue[[1]]$need + 1)))",
        "a <- guarded(2) + (k <- k + 1L)",
        "a <- a + steps(i + 1)",
        "out <- walked(v, i)",
        "a <- sure(i)(a) / 3 + used(1, i)",
        "set.seed(i); v <- v / 2 + MASS::mvrnorm(1, c(0, 0), m)",
        "w <- eigen(m * i); a <- a + w$values[1]",
        "word <- paste(rev(strsplit(paste0('a', i), '')[[1]]), collapse = '')",
    ],
)
def test_common_idioms_stay_in_machine_code(shared_r, machine_runs, monkeypatch, step):
    monkeypatch.setattr(hotspots.Calls, "consider", lambda *args: False)
    assert not disagreement(shared_r, f"for (i in 1:200) {{ {step} }}", monkeypatch)
    assert machine_runs[-1] == 0


@pytest.mark.parametrize(
    "step",
    [
        "d$f <- sample(d$f); a <- a + anova(lm(v ~ f, d))[['F value']][1]",
        "w <- if (i %% 2) sample(words) else runif(4); a <- a + deviance(lm(v ~ w))",
        "w <- sample(if (i %% 2) words else v); s <- sort(w); k <- w[1] < w[2]; out <- pieces(w)",
    ],
)
def test_code_for_labels_or_numbers(shared_r, machine_runs, monkeypatch, step):
    """It is written only for a second program, which a loop that always gains never needs."""
    monkeypatch.setattr(
        "rlite.interpreter.native.program.Facts", lambda way: layout.Facts(f"{way} texts")
    )
    monkeypatch.setattr(hotspots.Calls, "consider", lambda *args: False)
    assert not disagreement(shared_r, f"for (i in 1:200) {{ {step} }}", monkeypatch)
    assert machine_runs[-1] == 0


@pytest.mark.parametrize("result", ("p", "(v[1] - p)^2 > 9", "c(a = 1) * p", "q - p"))
def test_a_prediction_is_named_after_its_row(shared_r, machine_runs, monkeypatch, result):
    code = f"""out <- sapply(1:32, function(i) {{
        fit <- lm(mpg ~ wt, mtcars[-i, ]); p <- predict(fit, mtcars[i, ]); q <- predict(fit, mtcars[3, ])
        {result}
    }})"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert machine_runs[-1] == 0


@pytest.mark.parametrize(
    "statistic",
    [
        *(f'cor(x, v, method = "{method}")' for method in ("pearson", "kendall", "spearman")),
        *(f"{test}(x, v)$statistic" for test in ("t.test", "var.test")),
        "sd(v)",
    ],
)
def test_statistics_tie_as_in_the_evaluator(r, machine_runs, statistic):
    """A permutation test counts the results that equal the one observed."""
    code = f"""set.seed(1); x <- sample(7, 11, TRUE) / 10
        y <- replicate(300, sample(9, 11, TRUE) / 10)
        found <- sapply(1:300, function(i) {{ v <- y[, i]; {statistic} }})
        one <- function(i) eval(quote({statistic}), list(v = y[, i]))
        cat(identical(found, sapply(1:300, one)))"""
    assert r(code) == "TRUE"
    assert 0 in machine_runs


def test_a_loop_in_a_function_changes_a_copy_of_a_global_list(shared_r, machine_runs, monkeypatch):
    code = """f <- function(i) { for (z in vector("list", 5)) p$w[2 * i] <- i; p }
        for (i in 1:40) out <- eval(call("f", i))"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert 0 in machine_runs


def test_a_full_heap_or_log_only_interrupts_a_program(shared_r, machine_runs, monkeypatch):
    monkeypatch.setattr(boxes, "_LARGEST_HEAP", 2000)
    monkeypatch.setattr(dictionaries, "_LONGEST_LOG", 300)
    code = """for (i in 1:900) runs[[i %% 4 + 1]] <- c(runs[[i %% 3 + 1]][1], i)
        for (i in 1:900) store[[paste(i %% 50)]] <- i"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert sum(map(bool, machine_runs)) > 4


def test_a_deep_list_comes_back_from_machine_code(r, machine_runs):
    code = """chain <- function(size) { x <- NULL; for (i in 1:size) x <- list(value = i, rest = x); x }
        ends <- lapply(c(rep(2, 20), 50000), chain); x <- ends[[21]]; size <- 0
        while (!is.null(x)) { size <- size + 1; x <- x$rest }
        cat(size == 50000)"""
    assert r(code) == "TRUE"
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "step",
    [
        "a <- a + besselI(3 - i %% 7, 0)",  # it warns
        "a <- a + sum(rank(c(1, 2), ties.method = if (i < 9) 'min' else 'random'))",  # it draws
        "a <- a + outer(i, 1, if (i %% 5) '+' else 'twice')",  # it calls a closure
        "a <- a + jitter(runif(9000))[1] + log(i %% 6 - 1)",  # the stream goes back past a block
        "a <- a + sum(reseeded(i)) + log(i %% 6 - 1)",
    ],
)
def test_an_errand_leaves_no_trace_on_giving_up(shared_r, machine_runs, monkeypatch, step):
    assert not disagreement(shared_r, f"for (i in 1:40) {{ {step} }}", monkeypatch)
    assert any(machine_runs)


def test_a_branch_that_is_left_out_asks_nothing_of_its_variables(
    shared_r, machine_runs, monkeypatch
):
    code = "for (i in 1:300) { a <- a + i; if (i %% 20 == 0) out <- rbind(out, named) }"
    assert not disagreement(shared_r, code, monkeypatch)
    assert sum(map(bool, machine_runs)) == 15


@pytest.mark.parametrize(
    "code",
    [
        """wrap <- function(k) plus(k); f <- function(x) { g <- wrap(x); x <- x * 2; g(1) }
        for (i in 1:30) a <- a + f(i)""",
        """for (k in 1:9) {
          runs[[1]][1] <- k; runs[[1]][2] <- k
          for (i in 1:9) bag <- c(runs, list(i))
          runs[[1]][1] <- 0L; eval(quote(out <- c(out, bag[[1]][1])))
        }""",
        """f <- function(x) {
          own <- list(by = x, v = v); own$by <- x + 1
          go <- function(j) if (j < 1) own$by else own$v[j] + go(j - 1)
          go(3)
        }
        for (i in 1:30) a <- a + f(i)""",
        """f <- function(x) { d <- data.frame(a = x, b = 1); s <- d[1:2, ]; d$a[1] <- 0; s$a[1] }
        for (i in 1:30) a <- a + f(v)""",
        """make <- function(x) function() x
        f <- function() { for (j in 1:2) { g <- make(j); if (j == 1) first <- g }; first() }
        for (i in 1:60) a <- a + f()""",
    ],
    ids=[
        "a promise passed on",
        "a part that was changed in place",
        "a captured list",
        "rows of a frame",
        "a promise kept",
    ],
)
def test_what_outlives_a_call_or_a_run_agrees(shared_r, machine_runs, monkeypatch, code):
    assert not disagreement(shared_r, code, monkeypatch)


@pytest.mark.parametrize("call", ("f(count)", "f(count + 1)", "g(1, count)"))
def test_an_argument_sees_what_the_call_has_assigned(shared_r, machine_runs, monkeypatch, call):
    monkeypatch.setattr(hotspots.Loop, "consider", lambda *args: False)
    code = f"""f <- function(x) {{ count <<- count + 1; x }}
        g <- function(...) {{ count <<- count + 1; sum(...) }}
        for (i in 1:90) a <- a + {call} + f(2) + g(2, 3)"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert 0 in machine_runs


def test_many_kept_values_of_several_types(shared_r, machine_runs, monkeypatch):
    code = """item <- function(i) switch(i %% 5 + 1, i, i / 2, seq_len(i %% 3), NULL, words[1:(i %% 4)])
        out <- lapply(1:3000, item); for (i in 1:3000) bag[[length(bag) + 1]] <- c(item(i), NULL)"""
    assert not disagreement(shared_r, code, monkeypatch)
    assert 0 in machine_runs


def test_a_vector_grows_within_a_list(shared_r, machine_runs, monkeypatch):
    code = "for (i in 1:300) { p$w[i] <- i / 2; if (i == 150) s <- p; a <- a + length(p$w) }"
    assert not disagreement(shared_r, code, monkeypatch)
    assert 0 in machine_runs
