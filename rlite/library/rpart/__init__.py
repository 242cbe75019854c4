"""The `rpart` package."""
