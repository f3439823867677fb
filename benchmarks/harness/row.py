"""How a family declares its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from harness.case import Array, Case, Data
from harness.data import linear_data

Shape = tuple[int, int]
Work = Callable[[Case], ArrayLike]


@dataclass(frozen=True)
class Peer:
    """A contender: the function `work`, of the family's file in the language of `runner`."""

    name: str
    runner: str
    work: str


def python(name: str, work: Work) -> Peer:
    """Anything installed beside scikit-learn: numpy, statsmodels, polars, LightGBM, XGBoost."""
    return Peer(name, "sklearn", work.__name__)


def sklearn(work: Work) -> Peer:
    return python("scikit-learn", work)


def onedal(work: Work) -> Peer:
    return Peer("oneDAL", "onedal", work.__name__)


def glum(work: Work) -> Peer:
    return Peer("glum", "glum", work.__name__)


def r_package(name: str, work: str) -> Peer:
    """A function of rows/<family>.R, which may use glmnet, quantreg or fixest."""
    return Peer(name, "r", work)


def glmnet(work: str) -> Peer:
    return r_package("glmnet", work)


def mlpack(work: str) -> Peer:
    """A function of peers/mlpack.cpp."""
    return Peer("mlpack", "mlpack", work)


def by_hand(name: str, work: str) -> Peer:
    """A function of rows/<family>.cpp, built with the same flags as ours."""
    return Peer(name, "cpp", work)


@dataclass(frozen=True)
class Row:
    name: str  # Selects the row on the command line.
    title: str
    work: str | Work  # Ours: a function of rows/<family>.cpp, or else one in Python.
    shape: Shape | None
    peers: Sequence[Peer]
    target: float | None  # The least acceptable ratio of the fastest peer's time to ours.
    data: Callable[[np.random.Generator, int, int], Data] = linear_data
    # Without a loss, answers agree within a relative distance; with one, ours may exceed a peer's by so much.
    loss: Callable[[Data, Array], float] | None = None
    tolerance: float = 1e-7
    variants: Sequence[str] = ()

    @property
    def ours(self) -> Peer:
        return by_hand("regress", self.work) if isinstance(self.work, str) else python("regress", self.work)
