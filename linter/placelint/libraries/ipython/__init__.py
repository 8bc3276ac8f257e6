"""What IPython does for a notebook: magics, shell commands, and the files that its cells write."""
