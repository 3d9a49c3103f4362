"""The solvers that basinet builds on, each behind one safe interface."""
