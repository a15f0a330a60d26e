"""The result site: plain files that open from disk."""
