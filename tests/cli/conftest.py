import pytest

from basinet.cli.main import main


@pytest.fixture
def run(capsys):
    """Run a command in this process, and give its status, output and errors."""

    def run_command(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run_command
