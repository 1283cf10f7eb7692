"""Search in a desktop program: an item of a menu, or the fields of one dialog."""
