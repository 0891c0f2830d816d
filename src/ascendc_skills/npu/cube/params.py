"""The parameter structs and enumerations of the cube unit."""
