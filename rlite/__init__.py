"""R for people who learn and teach statistics, written in Python."""

__version__ = "0.1.0"
