"""Desktop programs, worked through the system's accessibility tree. See docs/desktop.md."""
