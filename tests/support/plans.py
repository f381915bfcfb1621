"""Small plans, checked in-process against a test repository."""

from textwrap import dedent

from planproof.document import parse
from planproof.facts import check_plans
from planproof.repo import open_repo


def facts_of(project, plan, name="docs/plan.md", at=None, **options):
    return check_plans([parse(dedent(plan), name)], open_repo(project.root, at), **options)[0]


def claims_of(project, plan, *kinds):
    """The claims of these kinds, in a plan at the top of the repository."""
    return [claim for claim in facts_of(project, plan, "plan.md").claims if claim.kind in kinds]


def outcome(claim):
    """A refuted claim's severity, any other's verdict."""
    return claim.severity or claim.verdict


def outcomes(facts, kinds=("path", "line")):
    return [(claim.text, outcome(claim)) for claim in facts.claims if claim.kind in kinds]


def refuted(facts):
    return [claim for claim in facts.claims if claim.verdict == "refuted"]
