"""What the user asks for: options, the configuration file and the installed rules."""
