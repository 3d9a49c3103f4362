"""`python -m basinet` is the `basinet` command."""

from basinet.cli.main import run

if __name__ == "__main__":
    run()
