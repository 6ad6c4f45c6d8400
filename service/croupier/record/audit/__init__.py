"""The checks of `croupier audit`, which judge a history as a whole."""
