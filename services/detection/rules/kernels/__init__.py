"""Compiled inner loops of the rules. Their modules import numba, so rules import them only when they run."""
