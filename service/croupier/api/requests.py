"""The name under which pickles of carried bets, saved by callers, find their class."""

from croupier.game.messages.requests import *  # noqa: F403
