"""The `glmnet` package: lasso, ridge and elastic-net regression."""
