"""Figures that follow from wagers alone: edges, deviations, payouts under each spin, and reasons."""
