"""The lending library of `scripted`, reviewed in this process through the library's functions."""

import planproof
from planproof.api import managing
from support.scripted import PLAN_NAME, Library


class Desk(Library):
    def __init__(self, project, monkeypatch):
        super().__init__(project)
        monkeypatch.chdir(project.root)
        monkeypatch.setenv("PATH", str(project.bin))  # no real agent can be found
        self.play, self.requests = self.agent.play, self.agent.requests

    def review(self, *targets, **settings):
        if not {"preset", "lens", "high_risk"} & set(settings):
            settings.setdefault("reviewers", 1)
        return planproof.review(*(targets or [PLAN_NAME]), **{"agent": self.agent.spec, **settings})

    def review_code(self, *targets, **settings):
        return planproof.review(*targets, **{"agent": self.agent.spec, **settings})

    def draft(self, request="Let readers renew a loan", **settings):
        return planproof.plan(request, **{"agent": self.agent.spec, **settings})

    def prompt(self, role, **fields):
        """The last one like that."""
        return self.requests(role, **fields)[-1]["prompt"]

    def calls(self):
        return [(request["role"], request["round"]) for request in self.requests()]

    def journal(self, result):
        return self.root / result.folder / "journal.jsonl"

    def record(self):
        return managing.load_record()


def statuses(result):
    return {finding.id: finding.status for finding in result.findings}


def ending(result):
    return result.outcome, result.stop, result.exit_code


def in_plan(quote):
    return {"path": None, "quote": quote}
