"""Maps a site, and searches along the paths of its map."""
