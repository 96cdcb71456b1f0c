"""Downloads the map of a town by name or by box, within the public services' usage policies."""
