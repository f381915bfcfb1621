"""Test an implementation plan against its repository, then the code against the plan."""

__version__ = "0.1.0"
