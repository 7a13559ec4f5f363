"""Holds the views that exist only in a terminal: boards, replays, heat maps and explanations."""
