"""Replays a tasklet by its requests alone, with no browser. See docs/direct.md."""
