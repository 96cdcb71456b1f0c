"""The animation plugins that come with townsfolk."""
