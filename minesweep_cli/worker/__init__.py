"""All that runs in a controller's process. It uses the standard library alone, and never sees the mines."""
