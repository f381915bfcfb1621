"""One manifest, in the same shape for every language."""

from dataclasses import dataclass, field


@dataclass
class Manifest:
    path: str
    language: str
    name: str = ""
    dependencies: dict[str, str] = field(default_factory=dict)  # the version as written; "" where there is none
    aliases: dict[str, str] = field(default_factory=dict)  # other names for dependencies, as in a version catalog
    indirect: set[str] = field(default_factory=set)  # dependencies that are listed only because others need them
    toolchain: dict[str, str] = field(default_factory=dict)  # versions of the language itself, such as {"go": "1.25"}
    scripts: dict[str, str] = field(default_factory=dict)
    workspaces: list[str] = field(default_factory=list)  # patterns for the folders of its members
    parts: dict[str, set[str]] = field(default_factory=dict)  # names by kind: "feature", "extra", "group", "bin"...
    complete: bool = True  # False where it is unreadable or a program, so that a name's absence proves nothing

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]
