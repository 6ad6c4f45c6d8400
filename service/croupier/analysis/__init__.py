"""The logic behind the commands that study a table: its odds, its likely mistakes, and simulated play."""
