"""Moving money."""
