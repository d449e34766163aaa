"""What the window, the panels and the workbench are put together from."""
