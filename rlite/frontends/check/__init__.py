"""`rlite check`: what would stop a lab, found without running it."""
