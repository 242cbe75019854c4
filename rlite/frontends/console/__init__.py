"""The interactive console."""

from rlite.frontends.console.loop import run_console

__all__ = ["run_console"]
