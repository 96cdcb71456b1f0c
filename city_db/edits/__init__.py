"""Users' edits: a layer of their own, which is replayed over the built city."""
