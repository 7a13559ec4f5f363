"""Users' files to text, and YAML to values that know their lines."""
