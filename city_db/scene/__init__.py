"""Builds a city from a 3D scene: from its labels where it has them, else from its geometry."""
