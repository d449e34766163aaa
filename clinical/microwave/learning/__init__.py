"""Models of diagnosis and detection: their training, validation and scores."""
