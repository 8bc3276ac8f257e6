"""The libraries with which programs read and hold their settings."""
