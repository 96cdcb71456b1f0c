"""Reads OpenStreetMap files into a sketch. What the tags mean is kept in tables."""
