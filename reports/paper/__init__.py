"""Tables, figures, text and references for a paper. Only `mdabench report` writes them."""
