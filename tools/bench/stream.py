"""The main job: pushed readings of `normal` parameters, against programs that do nothing else."""
from collections.abc import Callable, Iterator, Sequence

from driving import BULK, EACH, daemon_for, latency, push_rate, yardstick
from figures import Figure, Row, Run
from workloads import NORMAL, Tape, column_tape, crowd_tape, row_tape


def against(name: str, peer: str, target: float, tape: Callable[[], Tape], topics: Sequence[str] = ()) -> Row:
    def measure(run: Run) -> Iterator[Figure]:
        with daemon_for() as daemon:
            ours = push_rate(daemon, tape(), run.seconds, topics)
        with yardstick(peer) as other:  # none of them has `bulk/`
            theirs = push_rate(other, tape(), run.seconds, EACH if topics else ())
        yield Figure(ours, "readings/s", theirs, peer, at_least=target)
    return Row(f"stream/{name}", measure)


def million_names(run: Run) -> Iterator[Figure]:
    """Ten readings for each name, the first of which creates it."""
    tape = crowd_tape(run.size(1_000_000, 2000))
    with daemon_for() as daemon:
        ours = push_rate(daemon, tape, 0, frames=10 * tape.frames)
    with yardstick("plain C") as other:
        theirs = push_rate(other, tape, 0, frames=10 * tape.frames)
    yield Figure(ours, "readings/s", theirs, "plain C", at_least=4)


def median_latency(run: Run) -> Iterator[Figure]:
    with daemon_for() as daemon:
        ours = latency(daemon, singles(), run.seconds, 5000)["p50_us"]
    with yardstick("relay") as other:
        theirs = latency(other, singles(), run.seconds, 5000)["p50_us"]
    yield Figure(ours, "µs", theirs, "relay", at_most=round(1 / 0.85, 3))


def singles() -> Tape:
    return row_tape(NORMAL, 1)


def thousands() -> Tape:
    return row_tape(NORMAL, 1000)


ROWS = [
    against("single-vs-relay", "relay", 0.8, singles, EACH),
    against("single-vs-python", "Python", 5, singles, EACH),
    Row("stream/latency-vs-relay", median_latency),
    against("bulk-vs-plain", "plain C", 5, thousands, BULK),
    against("rows-vs-plain", "plain C", 4, thousands),
    Row("stream/million-names-vs-plain", million_names),
    against("columns-vs-plain", "plain C", 8, column_tape),
]
