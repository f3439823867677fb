"""A module per family of rows, each with a list named ROWS."""
