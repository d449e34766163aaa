"""The finite-element solver. It sums a list of energy terms, and knows neither breast nor operation."""
