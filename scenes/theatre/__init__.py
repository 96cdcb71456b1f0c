"""Draws the interior of the demo town's Theatre as a labelled VRML97 file."""
