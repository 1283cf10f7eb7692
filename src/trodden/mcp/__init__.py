"""The MCP server: whole tasks, and step tools with which the client's own model is the agent."""
