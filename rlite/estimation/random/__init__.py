"""R's random streams, and the variates and samples drawn from them."""
