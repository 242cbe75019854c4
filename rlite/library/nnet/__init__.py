"""Neural networks with one hidden layer, and multinomial logistic regression."""
