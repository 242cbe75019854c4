# Write the tables of colour names and palettes under rlite/graphics/data. Run it with GNU R.
# The names are X11's; the HCL palettes are those of Zeileis et al. (2020), J. Stat. Softw. 96(1).
write_table <- function(x, name) {
  path <- file.path("rlite/graphics/data", name)
  write.table(x, path, sep = "\t", quote = FALSE, row.names = FALSE, col.names = FALSE, na = "nan")
}
write_table(cbind(colors(), rgb(t(col2rgb(colors())), maxColorValue = 255)), "colours.tsv")

members <- function(name) {
  colours <- palette.colors(palette = name, names = TRUE)
  c(name, paste(colours, collapse = " "), paste(names(colours), collapse = " "))
}
write_table(t(sapply(palette.pals(), members)), "palettes.tsv")

hcl <- grDevices:::.hcl_colors_parameters
write_table(cbind(rownames(hcl), hcl), "hcl_palettes.tsv")
