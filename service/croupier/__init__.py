"""Croupier: a stateless roulette settlement service."""

__version__ = "1.0.0"
