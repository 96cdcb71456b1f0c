"""Fits foreign skeletons, with their meshes and motions, to H-Anim."""
