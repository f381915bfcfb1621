"""A plan and a repository in, claims with verdicts out. No model takes part."""

from planproof.facts.corrections import apply_corrections
from planproof.facts.engine import check_plans, read_plans
from planproof.facts.model import Claim, PlanFacts

__all__ = ["Claim", "PlanFacts", "apply_corrections", "check_plans", "read_plans"]
