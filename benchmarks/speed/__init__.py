"""Times every feature through the window, the command line and Python. Run `python -m benchmarks.speed`."""
