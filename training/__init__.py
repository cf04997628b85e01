"""Training and measuring the packaged models. See README.md here."""
