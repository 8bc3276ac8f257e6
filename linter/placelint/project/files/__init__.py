"""Reading: the disk, unsaved buffers, notebooks, ignore patterns and the cache."""
