import json

import pytest

from ascendc_skills import cli


@pytest.fixture
def command(capsys):
    """Runs a command line in this process, and gives its JSON with its exit status."""

    def run(*argv):
        status = cli.main([*map(str, argv), "--json"])
        return json.loads(capsys.readouterr().out) | {"status": status}

    return run
