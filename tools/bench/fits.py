"""GEV fits, against SciPy's BFGS with an analytic gradient."""
import ctypes
import statistics
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from driving import seconds_of
from figures import Figure, Row, Run
from scratch_daemon import Daemon, Reply

Vector = NDArray[np.float64]
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def gev_sample(size: int, seed: int) -> Vector:
    return 30 + 50 * (np.random.default_rng(seed).standard_exponential(size) ** -0.1 - 1)


def moment_start(x: Vector) -> dict[str, float]:
    scale = 0.78 * float(x.std())
    return {"loc": float(x.mean()) - 0.577 * scale, "scale": scale, "shape": 0.01}


def gev_loss(point: Vector, x: Vector) -> tuple[float, Vector]:
    """The mean negative log-likelihood in (loc, log scale, shape), and its gradient."""
    loc, log_scale, shape = point
    z = (x - loc) / np.exp(log_scale)
    t = 1 + shape * z
    if t.min() <= 0:
        return np.inf, np.zeros(3)
    u = np.log(t) / shape
    tail = np.exp(-u)
    by_u = 1 + shape - tail
    by_z = by_u / t
    gradient = [-by_z.sum() / np.exp(log_scale), x.size - by_z @ z, u.sum() + (by_z @ z - by_u @ u) / shape]
    return log_scale + ((1 + shape) * u.sum() + tail.sum()) / x.size, np.array(gradient) / x.size


def cold_fit(daemon: Daemon, name: str, x: Vector, **options: Any) -> tuple[float, Reply]:
    """The seconds from request to reply, less an idle round trip; and the summary's `fit`."""
    spec = {"model": "gev", "keep": max(x.size, 4096), "refit_every": 0, "return_periods": [], **options}
    daemon.ask("define", name=name, spec=spec)
    daemon.observe({"name": name, "value": x.tolist()})
    start = time.perf_counter()
    summary = daemon.ask("refit", name=name)
    seconds = time.perf_counter() - start - seconds_of(lambda: daemon.ask("get", name=name))
    if summary["status"] != "ok" or summary["fit"]["n"] != x.size:
        raise RuntimeError(f"the fit failed: {summary}")
    return max(seconds, summary["fit"]["seconds"]), summary["fit"]


def scipy_fit(x: Vector) -> tuple[float, float]:
    """The seconds, and the negative log-likelihood reached."""
    # Without these, glibc maps and unmaps each large temporary, and NumPy is not at its best.
    for option, size in ((M_TRIM_THRESHOLD, 1 << 30), (M_MMAP_THRESHOLD, 32 << 20)):
        ctypes.CDLL(None).mallopt(option, size)
    loc, scale, shape = moment_start(x).values()
    start = time.perf_counter()
    best = optimize.minimize(gev_loss, [loc, np.log(scale), shape], (x,), "BFGS", jac=True)
    return time.perf_counter() - start, best.fun * x.size


def against_scipy(name: str, size: int) -> Row:
    def measure(run: Run) -> Iterator[Figure]:
        x = gev_sample(run.size(size, 500), run.repeat)
        with Daemon() as daemon:
            ours = [cold_fit(daemon, f"cold{i}", x, method="mle") for i in range(5)]
        theirs = [scipy_fit(x) for _ in range(5)]
        if ours[0][1]["nll"] > theirs[0][1] + 1e-3:
            raise RuntimeError("the fit is short of SciPy's optimum")
        our_s = statistics.median(seconds for seconds, _ in ours)
        their_s = statistics.median(seconds for seconds, _ in theirs)
        yield Figure(1 / our_s, "fits/s", 1 / their_s, "SciPy", at_least=4)
    return Row(f"fits/{name}", measure)


def warm_refit(run: Run) -> Iterator[Figure]:
    """The most passes that any of ten refits takes, each after 1% more samples."""
    x = gev_sample(1100, run.repeat)
    with Daemon() as daemon:
        cold_fit(daemon, "warm", x[:1000], method="mle")
        passes = []
        for more in np.split(x[1000:], 10):
            daemon.observe({"name": "warm", "value": more.tolist()})
            passes.append(daemon.ask("refit", name="warm")["fit"]["evaluations"])
    yield Figure(max(passes), "passes", at_most=5)


ROWS = [
    against_scipy("fit-10k-vs-scipy", 10_000),
    against_scipy("fit-100k-vs-scipy", 100_000),
    Row("fits/warm-refit", warm_refit),
]
