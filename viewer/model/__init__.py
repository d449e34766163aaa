"""The open case, the ways into one, and what is said and shown of it. None of it needs Qt."""
