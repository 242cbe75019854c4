"""The builtins that machine code knows. Importing this package declares their rules."""

from rlite.interpreter.native.builtins import (  # noqa: F401
    arranging,
    attributes,
    draws,
    fits,
    grouping,
    hypotheses,
    mapping,
    maths,
    matrices,
    probability,
    special,
    stand_ins,
    summaries,
    text,
)
