"""The `car` package."""

DEPENDS = ("carData",)
