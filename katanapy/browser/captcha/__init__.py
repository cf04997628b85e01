"""Captchas: found in both modes, and solved only with the user's own provider and key."""
