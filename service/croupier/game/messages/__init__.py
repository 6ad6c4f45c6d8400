"""The game's requests and answers, as plain structs. The proto file explains each field."""
