"""The tools of a user's own assistant, which reaches them over MCP or by the command line."""
