"""Association indices."""
