"""Builds the HTML results page.

The modules here work out what the page says, and `templates/` lays that out. In the browser, `tables.js` sorts and
filters the tables, while `player.js` replays games. It uses `board.js` for the rules, `view.js` for zooming and
panning, `picture.js` for drawing, and `pane.js` for one game's buttons.
"""
