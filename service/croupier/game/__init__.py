"""Roulette itself: pure functions, with no framework, clock, network or metric."""
