"""R Markdown and Quarto documents: running their chunks, and `rlite render`."""
