"""Suites of layouts: reading, generating and writing them."""
