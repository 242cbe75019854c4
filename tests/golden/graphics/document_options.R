# The size of the page and the width of kerned text
measure <- function(open, ...) {
  open(tempfile(), ...)
  on.exit(dev.off())
  plot(1, lmitre = 3)
  c(par("din"), strwidth("AVAV", "inches"))
}
options(papersize = "a4")
measure(postscript, paper = "letter")
measure(postscript, paper = "legal", horizontal = FALSE)
measure(postscript, width = 5, height = 20, paper = "letter", useKerning = FALSE)
measure(pdf, useKerning = FALSE, colormodel = "gray")
setEPS()
measure(postscript)
ps.options(width = 4)
ps.options()[c("width", "paper", "onefile")]
pdf.options(useKerning = FALSE, paper = "us", width = 0)
measure(pdf)
