"""Private. Lowers Python source to a small immutable tree; the only user of libcst."""
