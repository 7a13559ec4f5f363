"""Results for people and programs, one file a format. Names and output are strangers' text: keep them text."""
