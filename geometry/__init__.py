"""Positions, frames of reference, and the walking mesh with its kernels."""
