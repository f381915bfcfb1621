"""The one loop. It prints nothing and asks nothing: it emits progress and returns a result."""
