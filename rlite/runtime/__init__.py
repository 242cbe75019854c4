"""R's values, environments, conditions, coercion, arithmetic and indexing."""
