# Draws docs/gallery.png: run it with rlite from the top folder.
png("docs/gallery.png", 12, 6.6, units = "in", res = 90, pointsize = 15)
par(mfrow = c(2, 3), mar = c(4, 4, 2.5, 1), mgp = c(2.4, 0.7, 0), las = 1)

fit <- lm(dist ~ speed, cars)
band <- predict(fit, data.frame(speed = 4:25), interval = "confidence")
shade <- function() polygon(c(4:25, 25:4), c(band[, 2], rev(band[, 3])), col = "grey88", border = NA)
plot(cars, pch = 19, col = "steelblue", main = "Stopping distance", panel.first = shade())
abline(fit, col = 2, lwd = 2)
text(10, 100, bquote(hat(beta)[1] == .(round(coef(fit)[[2]], 2))), cex = 1.3)

hist(faithful$eruptions, 15, freq = FALSE, col = "wheat", main = "Old Faithful", xlab = "minutes")
lines(density(faithful$eruptions, "SJ"), lwd = 2, col = "brown")

boxplot(count ~ spray, InsectSprays, col = hcl.colors(6, "Set 2"), main = "Insect sprays")

barplot(t(VADeaths[, 1:2]), beside = TRUE, col = c("steelblue", "gold"), main = "Death rates",
        xlab = "age", legend.text = TRUE, args.legend = list(x = "topleft", bty = "n"))

image(volcano, col = terrain.colors(30), main = "Maunga Whau")
contour(volcano, add = TRUE, nlevels = 6)

par(mar = c(1, 1, 1, 0))
x <- y <- seq(-3, 3, 0.25)
persp(x, y, outer(dnorm(x), dnorm(y)), theta = 35, phi = 22, expand = 0.6, col = "lightblue",
      shade = 0.2, zlab = "density", lwd = 0.5)
invisible(dev.off())
