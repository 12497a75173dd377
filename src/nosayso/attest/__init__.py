"""A receipt that travels: an in-toto statement about one tree, perhaps signed, and the ways to check it."""
