"""Simulation studies: grids and checkpoints."""
