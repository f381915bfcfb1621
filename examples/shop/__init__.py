"""A small checkout service. Every amount is a whole number of cents."""
