"""How a numerical method says that it cannot go on."""


class EstimationError(ValueError):
    """A failure that the user should see: its message becomes an R error's."""
