import gc

import pytest
from hypothesis import settings

import basinet

gc.set_threshold(100_000)  # As the command does. Numba leaves many objects to scan.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def mammalian():
    return basinet.load("mammalian")
