"""The stimulus/reaction language of section 4.3 of the paper. Nothing here does I/O."""
