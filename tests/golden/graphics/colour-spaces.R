colours <- rbind(a = c(0.2, 0.5, 0.7), b = 0, c = 1, d = c(0.01, 0, 0.02))
for (space in c("XYZ", "Lab", "Luv", "Apple RGB")) {
  there <- convertColor(colours, "sRGB", space)
  print(round(there, 4))
  print(round(convertColor(there, space, "sRGB"), 3))
}
convertColor(t(col2rgb("tomato")), "sRGB", "Lab", scale.in = 255)
convertColor(data.frame(L = 50, a = c(0, 90), b = 60), "Lab", "sRGB", clip = NA)
convertColor(c(50, 100, 100), "Lab", "sRGB", clip = FALSE, scale.out = 255)
convertColor(c(0.2, 0.3, 0.4), "XYZ", "Lab", "A", "D50")
convertColor(c(0.2, 0.3, 0.4), "XYZ", "Luv", to.ref.white = "D55")
convertColor(c(0.2, 0.3, 0.4), "CIE RGB", "Lab")

picture <- as.raster(matrix(0:5 / 5, 2))
picture[1, ]
picture[, 2:3]
picture[2]
picture[2, 1:2] <- c("red", NA)
picture
picture == "red"
is.na(picture)
dev.capabilities(c("semi", "raster"))
