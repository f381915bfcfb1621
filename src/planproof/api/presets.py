"""The presets, with their settings and what they cost."""

from typing import Any

from planproof.api.place import PathLike, Place
from planproof.review.options import PRESETS, Options, load_preset
from planproof.review.rules import call_range


def list_presets(*, repo: PathLike = None) -> list[dict[str, Any]]:
    """The built-in presets, and a file that the settings name. The calls are those of a plan's review."""
    place = Place(repo, {})
    trusted = not place.settings.from_repository("preset")
    names = dict.fromkeys([*PRESETS, place.settings.get("preset", PRESETS[0])])
    return [_described(load_preset(name, place.root, trusted=trusted)) for name in names]


def _described(options: Options) -> dict[str, Any]:
    basics = options.model_dump(include={"lenses", "rounds", "gates", "stop_after_clean", "revise_last"})
    settings = basics | options.model_dump(exclude_defaults=True, exclude={"preset", "description"})
    widest = max(len(options.lenses), len(options.high_risk_lenses)) + len(options.ui_lenses)
    return {
        "name": options.preset,
        "description": options.description,
        "settings": {key.replace("_", "-"): value for key, value in settings.items()},
        "least_calls": call_range(options, len(options.lenses), high_risk=False, drafting=False, edits=True)[0],
        "most_calls": call_range(options, widest, high_risk=True, drafting=False, edits=True)[1],
    }
