"""One module for each operation. Each says what it removes and how it changes the rest shape."""
