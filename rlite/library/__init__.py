"""R's functions: a folder for each R package, a module for each topic."""
