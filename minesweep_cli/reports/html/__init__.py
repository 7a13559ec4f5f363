"""The results page. Python works out what it says, `templates/` lays that out, and two scripts bring it to life."""
