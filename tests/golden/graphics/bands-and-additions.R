band <- qqplot(1:15, 1:29, conf.level = 0.9, conf.args = list(col = "grey"))
do.call(cbind, band)
order <- heatmap(cor(mtcars), add.expr = cat(par("usr"), "\n"))
