"""This package starts a controller, enforces its limits, and plays its games. `referee.Referee` is the way in."""
