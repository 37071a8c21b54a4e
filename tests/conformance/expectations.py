"""Reads expected.txt: paragraphs that each give a reason as a comment, then the tests that it explains."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Expectation:
    pattern: str
    reason: str

    def covers(self, name: str) -> bool:
        """Only * is special, since the names of tests hold brackets."""
        return re.fullmatch(".*".join(map(re.escape, self.pattern.split("*"))), name) is not None


def read_expectations(path: Path) -> list[Expectation]:
    expectations = []
    for paragraph in path.read_text().split("\n\n"):
        lines = paragraph.strip().splitlines()
        reason = " ".join(line.removeprefix("#").strip() for line in lines if line.startswith("#"))
        patterns = [line for line in lines if not line.startswith("#")]
        if patterns and not reason:
            raise SystemExit(f"{path}: {patterns[0]} has no reason")
        expectations += [Expectation(pattern, reason) for pattern in patterns]
    return expectations
