"""Terms, model frames, contrasts and design matrices."""
