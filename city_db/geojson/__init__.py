"""Reads GeoJSON into a layer. What its properties mean is kept in tables."""
