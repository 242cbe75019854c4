"""Numbers, vectors, matrices and lists as R lays them out."""
