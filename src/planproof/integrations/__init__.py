"""planproof inside other tools: skills and the plan hook for coding agents, an MCP server, a pull request's job."""
