"""Weight files: where they are, fetching and checking them, and reading them without running code."""
