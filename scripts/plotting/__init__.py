"""The pictures that scripts/plot draws."""
