"""The Jupyter kernel. `rlite kernel install` registers it, and Jupyter runs this package."""
