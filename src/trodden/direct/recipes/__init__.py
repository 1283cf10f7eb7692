"""Sends only the requests that matter, built from what the runs in the browser have sent."""
