"""What the game is asked and what it answers, as plain structs. The proto file explains each field."""
