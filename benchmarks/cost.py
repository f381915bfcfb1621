"""Bytes sent and received in a run, against the same calls with the whole plan re-sent and rewritten each round.

    python benchmarks/cost.py --repo DIR RUN_FOLDER

The run may have been made with any agent. Its replies are played back twice, to an agent that resumes conversations
and to one that does not, so that the prompts are planproof's own and the replies a real model's.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import planproof
from planproof.agents.protocol import Answer
from planproof.api.managing import load_record
from planproof.review import calls


class Playback:
    def __init__(self, events, resumes):
        self.resumes, self.replies = resumes, defaultdict(list)
        for event in events:
            if event["type"] == "replied" and not event["failure"]:
                self.replies[event["call"]["role"], event["call"]["lens"], event["call"]["round"]].append(event["text"])

    async def ask(self, request):
        reply = json.loads(self.replies[request.role, request.lens, request.round].pop(0))
        return Answer(compact(reply), session="kept")


def compact(reply):
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def played_back(events, repo, resumes):
    start, agent = events[0], Playback(events, resumes)
    (plan,) = start["plans"]
    flags = {"lens": [lens["name"] for lens in start["panel"]["lenses"]], "goal": start["options"]["goal"]}
    with tempfile.TemporaryDirectory() as runs, patch.object(calls, "get_agent", lambda spec: agent):
        where = {"repo": repo, "state_dir": runs}
        result = planproof.review(
            "-", stdin_text=plan["text"], stdin_filename=plan["name"], agent="host", **flags, **where
        )
        for event in events:
            if event.get("answers") and result.questions:
                result = planproof.resume(answers=event["answers"], **where)
        return load_record(**where)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="the folder of a finished `standard` run on one plan")
    parser.add_argument("--repo", type=Path, required=True)
    args = parser.parse_args()
    events = [json.loads(line) for line in (args.run / "journal.jsonl").read_bytes().splitlines()]
    resumed, resent = (played_back(events, args.repo, resumes) for resumes in (True, False))
    size = len(resumed.files[0].original.encode())
    sent, received = (sum(getattr(call, key) for call in resumed.calls) for key in ("sent", "received"))
    revisions = [json.loads(e["text"]) for e in events if e["type"] == "replied" and e["call"]["role"] == "revise"]
    edits = sum(len(compact(reply.get("edits", [])).encode()) for reply in revisions)
    rewritten = received - edits + size * len(revisions)
    figures = {
        "plan_bytes": size,
        "rounds": resumed.result.rounds,
        "calls": len(resumed.calls),
        "sent": sent,
        "received": received,
        "input_share": round(sent / sum(call.sent for call in resent.calls), 3),
        "output_share": round(received / rewritten, 3),
        "edits_over_rewrites": round(edits / (size * len(revisions)), 3),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
