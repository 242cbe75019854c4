# One page for each section; scripts/gallery.py draws them in GNU R and in rlite.

## scatter
par(mfrow = c(3, 3))
plot(cars, main = "Stopping distance", sub = "Ezekiel (1930)", panel.first = grid())
abline(lm(dist ~ speed, cars), col = 2, lwd = 2)
plot(0:25 %% 6, 0:25 %/% 6, pch = 0:25, cex = 2, bg = "gold", col = "navy", las = 1, bty = "l")
plot(1:8, c(2, 5, 3, NA, 6, 7, 4, 8), type = "b", pch = letters, ylim = c(0, 12))
lines(1:8, 8:1, type = "s", col = 3); lines(1:8, rep(2, 8), type = "h", col = 4, lwd = 3)
plot(pressure, log = "y", type = "o", main = "Two\nlines"); rug(pressure$temperature)
plot(1, type = "n", xlim = c(0, 1), ylim = c(0, 7), axes = FALSE, ann = FALSE)
abline(h = 1:6, lty = 1:6, lwd = 2); axis(4, 1:6, month.abb[1:6], las = 2); axis(1, pos = 0.5, col = 2)
plot(Sepal.Width ~ Sepal.Length, iris, col = Species, pch = 19)
legend("topright", levels(iris$Species), col = 1:3, pch = 19, title = "Species")
curve(dnorm, -3, 3); polygon(c(1, 1:3, 3), c(0, dnorm(1:3), 0), density = 15, col = 4)
arrows(-2, 0.3, -0.5, 0.2, 0.1, code = 3); text(0, 0.1, c("1", "2", "3", "4"), pos = 1:4)
mtext(c("left", "right"), adj = 0:1, cex = 0.7)
matplot(EuStockMarkets[1:50, ], type = "l"); legend("left", colnames(EuStockMarkets), lty = 1:4, col = 1:4, bty = "n")
plot(as.Date("2020-01-01") + 0:400, cumsum(rnorm(401)), type = "l")

## distributions
par(mfrow = c(3, 3))
hist(precip, labels = TRUE)
hist(faithful$eruptions, 20, freq = FALSE, col = "wheat"); lines(density(faithful$eruptions))
plot(density(precip))
plot(ecdf(precip[1:15]))
qqnorm(precip); qqline(precip, col = 2)
boxplot(count ~ spray, InsectSprays, col = 2:7)
boxplot(len ~ supp, ToothGrowth, notch = TRUE, horizontal = TRUE, border = c(2, 4), las = 1)
stripchart(len ~ dose, ToothGrowth, method = "jitter", vertical = TRUE)
stripchart(list(a = mtcars$carb, b = mtcars$gear), method = "stack", pch = 19)

## categories
par(mfrow = c(3, 3))
barplot(table(mtcars$cyl), main = "Cylinders")
barplot(VADeaths, legend = TRUE)
barplot(VADeaths[1:3, 1:2], beside = TRUE, horiz = TRUE, col = 2:4, legend = TRUE, args.legend = list(x = "bottomright"))
pie(c(one = 1, two = 2, three = 3, four = 5), main = "Pie")
plot(table(mtcars$carb))
plot(factor(am) ~ wt, mtcars)
plot(factor(mtcars$cyl), factor(mtcars$gear))
with(ToothGrowth, interaction.plot(dose, supp, len, type = "b"))
dotchart(VADeaths[1:3, 1:2], main = "Deaths")

## mosaics
par(mfrow = c(2, 2))
mosaicplot(Titanic, color = TRUE)
mosaicplot(~ Hair + Eye, HairEyeColor, shade = TRUE)
plot(table(cyl = mtcars$cyl, gear = mtcars$gear), las = 1, col = 2:4)
assocplot(margin.table(HairEyeColor, 1:2))

## pairs
pairs(iris[1:4], main = "Iris", col = iris$Species, lower.panel = panel.smooth)

## coplot
coplot(mpg ~ wt | hp * factor(am), mtcars, number = 3, panel = panel.smooth)

## surfaces
par(mfrow = c(2, 2))
image(volcano); contour(volcano, add = TRUE)
contour(1:87, 1:61, volcano, col = terrain.colors(11), main = "Maunga Whau")
persp(volcano, theta = 30, phi = 25, expand = 0.5, col = "lightgreen", shade = 0.6, border = NA)
x <- y <- seq(-2, 2, 0.25); z <- outer(x, y, function(x, y) exp(-x^2 - y^2))
persp(x, y, z, theta = -40, phi = 20, ticktype = "detailed")

## bands
filled.contour(volcano, plot.title = title("Height"), key.title = title("m"))

## glyphs
par(mfrow = c(3, 3))
symbols(trees$Height, trees$Volume, circles = trees$Girth, inches = 0.15, bg = "#0000FF40")
symbols(1:3, 1:3, thermometers = cbind(0.2, 1, 1:3 / 4), inches = 0.4, fg = 1:3)
sunflowerplot(iris[, 3:4])
stars(mtcars[1:9, 1:6], draw.segments = TRUE)
stars(mtcars[1:4, 1:6])
cdplot(factor(am) ~ wt, data = mtcars)
plot(as.raster(matrix(0:11 / 11, 3)), interpolate = FALSE)
plot(stepfun(1:3, c(1, 2, 4, 3)))
plot(0:1, 0:1, type = "n"); polypath(c(0, 1, 1, 0, NA, 0.2, 0.8, 0.5), c(0, 0, 1, 1, NA, 0.2, 0.2, 0.8), rule = "evenodd", col = 5)

## maths
plot(0:4, 0:4 * 2, type = "n", main = expression(hat(beta)[1] == frac(S[xy], S[xx])), xlab = bquote(mu == .(pi) ~ "kg"), ylab = expression(sqrt(x^2 + y^2)))
formulas <- expression(
  x %+-% y, x[i]^2, bar(x) != tilde(y), sum(x[i], i == 1, n), integral(f(x) * dx, a, b),
  lim(f(x), x %->% 0), bgroup("(", atop(n, k), ")"), bold(x) ~ italic(y), widehat(xy), 32 * degree,
  paste(frac(1, sigma * sqrt(2 * pi)), " ", e^{frac(-(x - mu)^2, 2 * sigma^2)}), abs(x) <= infinity,
  group("[", list(a, b), ")"), sqrt(x, 3), underline(Alpha - Omega), chi[n - 1]^2
)
text(rep(1:4 - 0.5, 4), rep(4:1 * 2 - 1, each = 4), formulas, cex = 1.5)
legend("bottomright", expression(alpha == 0.05, R^2), lty = 1:2)

## models
par(mfrow = c(2, 2), oma = c(0, 0, 2, 0))
plot(lm(mpg ~ wt + hp, mtcars))

## designs
par(mfrow = c(2, 2))
fourfoldplot(UCBAdmissions[, , 1:2])
fourfoldplot(table(am = mtcars$am, vs = mtcars$vs), color = 2:3, conf.level = 0, margin = 1, main = "Cars")
plot.design(breaks ~ wool + tension, data = warpbreaks)
smoothScatter(rnorm(5000), rnorm(5000))
