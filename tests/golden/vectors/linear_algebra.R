s <- matrix(c(4, 1, 2, 1, 3, 0.5, 2, 0.5, 5), 3, dimnames = list(letters[1:3], LETTERS[1:3]))
g <- matrix(c(2, 7, 1, 8, 2, 8, 1, 8, 3), 3); x <- cbind(one = 1, t = 1:5, sq = (1:5)^2); y <- c(1, 3, 2, 5, 7)
solve(s); solve(s, 1:3); solve(g, s); det(s); determinant(g); solve(2)
eigen(s); eigen(g); eigen(s, only.values = TRUE); eigen(matrix(c(1, 2, -2, 1), 2))$values
svd(x); svd(g, nu = 0, nv = 1); chol(s); chol2inv(chol(s)); chol(s, pivot = TRUE)
backsolve(chol(s), 1:3); backsolve(chol(s), g, transpose = TRUE); forwardsolve(t(chol(s)), 1:3)
q <- qr(x); q; qr.coef(q, y); qr.resid(q, y); qr.fitted(q, y); round(qr.Q(q), 6); qr.R(q); qr.X(q)
qr.solve(x, y); qr.solve(g); solve(qr(g), 1:3); qr.qty(q, y); qr(cbind(1, 2, 1:3))[c("rank", "pivot")]
qr.coef(qr(cbind(a = 1, b = 2, c = 1:3)), c(1, 2, 4)); p <- qr(x, LAPACK = TRUE); p$pivot; qr.coef(p, y); qr.R(p)
for (type in c("O", "I", "F", "M", "2")) print(norm(g, type))
kappa(g); kappa(x); kappa(s); kappa(g, exact = TRUE); rcond(g); isSymmetric(s); isSymmetric(unname(s))
message_of <- function(expr) tryCatch(expr, condition = conditionMessage)
message_of(solve(matrix(c(1, 2, 2, 4), 2))); message_of(solve(x)); message_of(chol(g)); message_of(x %*% x)
message_of(eigen(x)); message_of(svd(matrix(NA_real_))); message_of(det(x)); message_of(solve(s, 1:2))
