"""Fills marks into the sheet that a course site exports, so that the sheet can be uploaded again."""
