"""A town that knows its places, and people who take orders in it."""
