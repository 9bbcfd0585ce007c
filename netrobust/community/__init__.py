"""Community detection, modularity and assortativity."""
