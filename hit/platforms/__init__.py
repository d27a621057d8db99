"""HIP installations and their devices."""
