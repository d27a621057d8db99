"""Checks that only a plan can make."""
