"""From a scan to time signals, their features and an image."""
