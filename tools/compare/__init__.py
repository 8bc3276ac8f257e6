"""Compares placelint with real TensorFlow on seeded random programs."""
