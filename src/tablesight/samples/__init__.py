"""Demo tables and the simulated camera."""
