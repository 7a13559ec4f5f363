"""A run from end to end: joins the tournament to the results."""
