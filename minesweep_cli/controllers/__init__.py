"""Finding, naming, identifying and building controllers. None of their code runs here."""
