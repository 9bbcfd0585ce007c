"""Files to observations and networks, and tables to files."""
