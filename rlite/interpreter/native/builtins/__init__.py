"""The builtins that machine code knows. Importing this package declares their rules."""

from rlite.interpreter.native.builtins import (  # noqa: F401
    arranging,
    attributes,
    designs,
    draws,
    fits,
    grouping,
    hypotheses,
    integrals,
    mapping,
    maths,
    matrices,
    minimisers,
    probability,
    regression,
    rewriting,
    searches,
    special,
    stand_ins,
    summaries,
    text,
)
