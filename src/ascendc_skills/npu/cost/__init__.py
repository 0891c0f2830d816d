"""A first-order estimate of a launch's time, from the ops that it ran. Nothing loads this package unless asked to."""
