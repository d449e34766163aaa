"""Tissue, phantoms and the field solver, which ``scanner`` puts into a rig."""
