"""The name under which pickles of answers, saved by callers, find their classes."""

from croupier.game.messages.answers import *  # noqa: F403
