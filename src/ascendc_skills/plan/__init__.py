"""Host planners: pure functions from a problem and a chip's limits to a tiling. Import each from its own module."""
