"""A round of bets on a table: checked, then settled or valued."""
