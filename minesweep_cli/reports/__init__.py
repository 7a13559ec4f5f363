"""Results for people and programs. Names and output come from strangers, and must stay text in every format."""
