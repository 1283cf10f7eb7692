"""Runs tasklets safely. It judges requests, values and state, and never wording."""
