"""The steps of the loop. Each reads the state, may call agents, and returns the one event that ends it."""
