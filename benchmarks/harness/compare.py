"""Runs one row beside its peers, and judges the answers."""

import hashlib
import math
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import contenders
from harness.case import Array, Data, write_case
from harness.contenders import Failure, Outcome
from harness.data import FORMS, apply_variant
from harness.row import Peer, Row

FLOAT_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Trial:
    family: str
    row: Row
    variant: str
    seed: int
    budget: float


@dataclass(frozen=True)
class Rival:
    name: str
    seconds: float
    verdict: str  # Our answer beside this peer's: agree, better or WRONG.


@dataclass(frozen=True)
class Comparison:
    trial: Trial
    seconds: float
    bytes: float
    rivals: list[Rival]

    @property
    def fastest(self) -> Rival | None:
        """On a variant, a peer with a worse answer counts only if all of them have one."""
        right = [rival for rival in self.rivals if self.trial.variant == "plain" or rival.verdict != "better"]
        return min(right or self.rivals, key=lambda rival: rival.seconds, default=None)

    @property
    def ratio(self) -> float:
        """The fastest peer's time over ours, or NaN without a peer."""
        return self.fastest.seconds / self.seconds if self.fastest else math.nan

    @property
    def target(self) -> float | None:
        """A variant must be no slower than the fastest peer that gets it right."""
        if self.trial.variant == "plain":
            return self.trial.row.target
        return 1 if self.fastest and self.fastest.verdict != "better" else None

    @property
    def is_wrong(self) -> bool:
        return any(rival.verdict == "WRONG" for rival in self.rivals)


def verdict(trial: Trial, data: Data, ours: Array, theirs: Array) -> tuple[str, float]:
    row = trial.row
    tolerance = max(row.tolerance, FLOAT_TOLERANCE) if trial.variant == "float" else row.tolerance
    if row.loss:
        excess = row.loss(data, ours) - np.nan_to_num(row.loss(data, theirs), nan=np.inf, posinf=np.inf)
    elif ours.shape != theirs.shape:
        excess = np.inf
    else:
        excess = float(np.linalg.norm(ours - theirs) / (np.linalg.norm(theirs) or 1))
    return "better" if excess < -tolerance else "agree" if excess <= tolerance else "WRONG", excess


def run_peer(trial: Trial, peer: Peer, directory: Path, reuse: bool) -> Outcome:
    form = trial.variant if trial.variant in ("float", "row-major") else "best"
    key = repr((trial.row.name, trial.row.shape, trial.variant, trial.seed, peer))
    saved = contenders.BUILD / "peer-results" / hashlib.sha256(key.encode()).hexdigest()
    if not (reuse and saved.exists()):
        contenders.run(trial.family, peer, directory, form)
        saved.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(directory / "result.f64", saved)
    return Outcome.read(saved)


def compare(trial: Trial, peers: list[Peer], reuse_peers: bool) -> Comparison:
    row = trial.row
    random = np.random.default_rng(trial.seed)
    data = row.data(random, *row.shape) if row.shape else {}
    apply_variant(random, data, trial.variant)

    forms = [trial.variant] if trial.variant in FORMS else ["column-major"]
    if trial.variant not in FORMS and "X" in data and np.shape(data["X"])[1:] > (1,):
        forms.append("row-major")

    with tempfile.TemporaryDirectory(prefix="regress-case-") as name:
        directory = Path(name)
        write_case(directory, {**data, "budget": trial.budget})
        ours = [contenders.run(trial.family, row.ours, directory, form) for form in forms]
        for form, outcome in zip(forms, ours, strict=True):
            print(f"{row.name}: regress, {form}: {outcome.seconds:.4g} s", file=sys.stderr)

        rivals = []
        for peer in peers:
            try:
                theirs = run_peer(trial, peer, directory, reuse_peers)
            except Failure as failure:
                if trial.variant == "plain":
                    raise
                print(f"{row.name}: {peer.name} fails on this variant: {failure}", file=sys.stderr)
                continue
            verdicts = [verdict(trial, data, outcome.answer, theirs.answer) for outcome in ours]
            word, excess = max(verdicts, key=lambda pair: (pair[0] == "WRONG", pair[1]))
            print(f"{row.name}: {peer.name}: {theirs.seconds:.4g} s, {word} ({excess:.1e})", file=sys.stderr)
            rivals.append(Rival(peer.name, theirs.seconds, word))

    return Comparison(trial, max(each.seconds for each in ours), max(each.bytes for each in ours), rivals)
