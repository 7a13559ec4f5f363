"""Builds the HTML results page.

The modules here work out what the page says, and `templates/` lays that out. In the browser, `tables.js` sorts and
filters the tables, while `player.js` and `board.js` replay games.
"""
