"""pytest runs everything here. Plain `python -m unittest` needs no pytest, and runs the index validation alone."""


def load_tests(loader, tests, pattern):
    return loader.loadTestsFromName(f"{__name__}.test_index")
