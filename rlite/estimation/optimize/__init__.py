"""Root finding, minimisation and quadrature."""
