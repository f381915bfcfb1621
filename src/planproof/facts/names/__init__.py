"""The names of code that a plan speaks of: where they stand, and what the plan takes them to be."""

from planproof.facts.names.finding import Name
from planproof.facts.names.plan import PlanNames, names_of

__all__ = ["Name", "PlanNames", "names_of"]
