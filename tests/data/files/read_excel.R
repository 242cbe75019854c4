# Run in this folder by GNU R to record read_excel.out, and by the tests.
library(readxl)
excel_sheets("marks.xlsx")
read_excel("marks.xlsx")
read_excel("marks.xlsx", na = "?", n_max = 2, trim_ws = FALSE)[1:3]
read_excel("marks.xlsx", range = "A1:B4", col_types = c("skip", "numeric"))
read_excel("marks.xlsx", range = cell_cols("C:D"))$when
read_xlsx("marks.xlsx", "Offset")
read_excel("marks.xlsx", 2, skip = 2)
read_excel("marks.xlsx", range = "Offset!A4:D7", col_names = FALSE)
read_excel("marks.xlsx", 2, skip = 4, col_names = c("p", "q"), col_types = "text")
read_excel("marks.xlsx", 2, range = cell_rows(4:5))
read_excel("marks.xlsx", "Empty")
