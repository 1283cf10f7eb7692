"""A task done step by step by a model: trodden's own, or an MCP client's."""
