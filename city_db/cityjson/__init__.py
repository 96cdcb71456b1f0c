"""Reads CityJSON into a layer: each city object becomes a footprint with tags."""
