"""Hints about plots that could not be drawn."""

from __future__ import annotations

from rlite.graphics.colours import named_colours
from rlite.hints.scene import Rule, Scene
from rlite.hints.scope import nearest


def _no_plot_yet(scene: Scene) -> str:
    return "This adds to a plot, and there is none yet. Draw one first, with plot() or hist()."


def _no_room(scene: Scene) -> str:
    return (
        "The margins leave no room. Use fewer panels, par(mfrow = c(1, 1)), or narrower margins, "
        "par(mar = c(2, 2, 1, 1))."
    )


def _unknown_colour(scene: Scene, name: str) -> str:
    found = nearest(name, named_colours())
    return f'Did you mean "{found}"?' if found else "colors() lists the names."


RULES: tuple[Rule, ...] = (
    (r"^plot\.new has not been called yet", _no_plot_yet),
    (r"^figure margins too large", _no_room),
    (r"^invalid color name '(.+)'", _unknown_colour),
)
