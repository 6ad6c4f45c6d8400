"""What a table offers and pays: rule files, the resolved table, and what is compiled from it."""
