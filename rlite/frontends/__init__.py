"""The ways in: command line, console and the other tools."""
