"""Works a page by the controls of its snapshot, for search, environments and synthesis."""
