"""Support vector machines, naive Bayes, tuning, and moments."""
