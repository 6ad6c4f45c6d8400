"""Roulette as a library. It imports nothing else of ours, and knows no clock, network or metric."""
