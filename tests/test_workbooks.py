"""What `read_excel` says of a sheet whose columns may not be what they seem."""

import zipfile

KIND = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
LINK = f'<Relationships><Relationship Id="r" Type="{KIND}/%s" Target="%s"/></Relationships>'


def write_column(path, cells):
    texts = (
        f'<c t="inlineStr"><is><t>{c}</t></is></c>' if isinstance(c, str) else f"<c><v>{c}</v></c>"
        for c in cells
    )
    rows = "".join(f"<row>{text}</row>" for text in texts)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", LINK % ("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", LINK % ("worksheet", "sheet.xml"))
        sheets = '<sheets><sheet name="a" r:id="r"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{KIND}">{sheets}</workbook>')
        book.writestr("xl/sheet.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")


def test_names_the_cell_that_makes_numbers_text(r):
    write_column("marks.xlsx", ["mark", 1, 2, 3, "about 7", 5, 6])
    _, kind, said = r.attempt('cat(class(readxl::read_excel("marks.xlsx")$mark))')
    assert kind == "character"
    assert "column 'mark' is text because of \"about 7\" in row 4" in said
    for cure in ('na = "about 7"', 'col_types = "text"'):
        assert r.attempt(f'x <- readxl::read_excel("marks.xlsx", {cure})') == (True, "", "")
