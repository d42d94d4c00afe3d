"""Methods: training data in, a score matrix out."""
