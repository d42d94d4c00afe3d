"""Ranks new candidates with a method fitted on every known link."""
