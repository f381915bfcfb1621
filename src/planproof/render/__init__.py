"""Results as terminal text, JSON, SARIF, GitHub annotations and HTML. Nothing here decides anything."""
