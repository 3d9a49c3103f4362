"""The solver for paths, beside a general one."""

import numpy as np
import pytest

from basinet.runtime.budget import Budget
from basinet.runtime.deadline import OutOfWorkError
from basinet.solvers import paths
from basinet.solvers.sat import SatSolver

WIDTH, FRAMES = 20, 5


def random_step(seed):
    """Clauses over two frames, about as many as can just be satisfied."""
    rng = np.random.default_rng(seed)
    variables = np.array([rng.choice(2 * WIDTH, 3, replace=False) for _ in range(96)])
    variables = variables[(variables < WIDTH).any(axis=1) & (variables >= WIDTH).any(axis=1)]
    variables = np.concatenate([variables, variables[:20, ::-1] ^ 1])
    return (2 * variables + rng.integers(2, size=variables.shape)).astype(np.int32)


def test_a_path_exists_exactly_if_a_general_solver_finds_one(monkeypatch):
    monkeypatch.setattr(paths, "_CONFLICTS_PER_RESTART", 5)
    monkeypatch.setattr(paths, "_CONFLICTS_PER_SWEEP", 20)
    monkeypatch.setattr(paths, "_FIRST_ROOM", 1)
    answers = []
    for seed in range(60):
        step = random_step(seed)
        rows = np.concatenate([step + 2 * WIDTH * frame for frame in range(FRAMES - 1)])
        solver = paths.PathSolver(WIDTH, FRAMES, Budget(9), is_endless=False)
        solver.add(step, frames=FRAMES - 1)
        model = solver.solve()
        with SatSolver(((rows // 2 + 1) * (1 - 2 * (rows & 1))).tolist()) as general:
            answers.append(general.solve())
        assert answers[-1] == (model is not None)
        assert model is None or (model.ravel()[rows // 2] != rows & 1).any(axis=1).all()
    assert 10 < sum(answers) < 50


def test_the_search_stops_when_its_work_runs_out():
    solver = paths.PathSolver(WIDTH, FRAMES, Budget(1e-6), is_endless=True)
    solver.add(random_step(0), frames=FRAMES - 1)
    with pytest.raises(OutOfWorkError):
        solver.solve()
