"""What a row of the benchmark is given, and what it gives back."""
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Run:
    """One measurement of a row. A yardstick that several rows share is cached under it."""
    repeat: int
    seconds: float  # of sending, for a rate
    minutes: float  # of the soak
    smoke: bool

    def size(self, full: int, smoke: int) -> int:
        return smoke if self.smoke else full


@dataclass(frozen=True)
class Figure:
    """The bounds hold for ours over theirs or, with no yardstick, for ours itself."""
    ours: float
    unit: str
    theirs: float | None = None
    yardstick: str = ""
    at_least: float | None = None
    at_most: float | None = None
    label: str = ""  # among a row's several figures

    @property
    def score(self) -> float:
        return self.ours if self.theirs is None else self.ours / self.theirs


@dataclass(frozen=True)
class Row:
    name: str  # GROUP/ROW, or GROUP/SUBGROUP/ROW
    measure: Callable[[Run], Iterable[Figure]]
    repeats: int = 3
    on_request: bool = False  # slow, or in need of a peer that Debian lacks


class Unavailable(Exception):
    """The row cannot be measured here; the message says why."""


@dataclass(frozen=True)
class Result:
    """Medians over the repeats. The score is the median of the ratios, each from runs made in turn."""
    figure: Figure
    score: float

    @staticmethod
    def of(repeats: Sequence[Figure]) -> "Result":
        theirs = [figure.theirs for figure in repeats if figure.theirs is not None]
        middle = replace(repeats[0], ours=statistics.median(figure.ours for figure in repeats),
                         theirs=statistics.median(theirs) if theirs else None)
        return Result(middle, statistics.median(figure.score for figure in repeats))

    @property
    def missed(self) -> bool:
        least, most = self.figure.at_least, self.figure.at_most
        return (least is not None and self.score < least) or (most is not None and self.score > most)
