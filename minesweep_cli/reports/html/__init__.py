"""The parts of the HTML report. Each takes plain text, and gives markup in which that text is escaped."""
