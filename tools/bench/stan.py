"""The GEV at n = 1,000 against CmdStan, on one core. The first run installs conda-forge's cmdstan with
micromamba, and compiles the model, under ~/.cache/bayesd-bench."""
import csv
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from driving import PEERS, seconds_of
from figures import Figure, Row, Run, Unavailable
from fits import cold_fit, gev_sample, moment_start
from scratch_daemon import Daemon, Reply
from workloads import SCRATCH

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "bayesd-bench"
ENVIRONMENT = CACHE / "cmdstan"
CMDSTAN = ENVIRONMENT / "bin/cmdstan"
FOLDER = Path(SCRATCH.name)
SAMPLES = 1000


@functools.cache
def compiled_model() -> Path:
    model, source, text = CACHE / "gev", CACHE / "gev.stan", (PEERS / "gev.stan").read_text()
    if model.exists() and source.read_text() == text:
        return model
    if not shutil.which("micromamba"):
        raise Unavailable("installing CmdStan takes micromamba")
    if not CMDSTAN.exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", ENVIRONMENT, "-c", "conda-forge", "cmdstan"],
                       check=True)
    source.write_text(text)
    subprocess.run(["micromamba", "run", "-p", ENVIRONMENT, "make", "-C", CMDSTAN, model], check=True,
                   stdout=sys.stderr)
    return model


def write_inputs(run: Run) -> None:
    """Stan starts from the same moments as SciPy: its own random start is often outside the support."""
    x = gev_sample(SAMPLES, run.repeat)
    (FOLDER / "data.json").write_text(json.dumps({"N": SAMPLES, "y": x.tolist()}))
    (FOLDER / "init.json").write_text(json.dumps(moment_start(x)))


def stan_seconds(method: str, seed: int = 1, check: bool = True) -> float:
    """Its draws are left in SEED.csv."""
    command = [str(compiled_model()), *method.split(), "data", "file=data.json", "init=init.json",
               "random", f"seed={seed}", "output", f"file={seed}.csv", "refresh=0"]
    return seconds_of(lambda: subprocess.run(command, cwd=FOLDER, check=check, capture_output=True))


def less_start_up(method: str, times: int) -> float:
    """The best of many runs, less the best of as many that stop after a first step of BFGS."""
    pairs = [(stan_seconds(method), stan_seconds("optimize algorithm=bfgs iter=1", check=False))
             for _ in range(times)]
    seconds = min(whole for whole, _ in pairs) - min(start_up for _, start_up in pairs)
    if seconds <= 0:
        raise Unavailable("the machine is too busy to tell Stan's fit from its start-up")
    return seconds


def our_fits(run: Run, method: str) -> list[tuple[float, Reply]]:
    x = gev_sample(SAMPLES, run.repeat)
    with Daemon() as daemon:
        fits = [cold_fit(daemon, f"fit{seed}", x, method=method, seed=seed) for seed in range(5)]
    return fits


def against(name: str, method: str, their_method: str, times: int) -> Row:
    def measure(run: Run) -> Iterator[Figure]:
        write_inputs(run)
        theirs = less_start_up(their_method, run.size(times, 1))
        # Both sides less start-up: for bayesd, that is the time on the worker.
        ours = statistics.median(fit["seconds"] for _, fit in our_fits(run, method))
        yield Figure(1 / ours, "fits/s", 1 / theirs, "CmdStan", at_least=10)
    return Row(f"stan/{name}", measure, on_request=True)


def smallest_bulk_ess(seeds: range) -> float:
    summary = FOLDER / "summary.csv"
    summary.unlink(missing_ok=True)
    subprocess.run([str(CMDSTAN / "bin/stansummary"), f"--csv_filename={summary}",
                    *(f"{seed}.csv" for seed in seeds)], cwd=FOLDER, check=True, capture_output=True)
    rows = csv.DictReader(summary.read_text().splitlines())
    return min(float(row["ESS_bulk"]) for row in rows if row["name"] in ("loc", "scale", "shape"))


def mcmc(run: Run) -> Iterator[Figure]:
    """Four chains, one after another, warm-up included."""
    write_inputs(run)
    seeds = range(1, run.size(5, 2))
    seconds = sum(stan_seconds("sample algorithm=hmc metric=dense_e", seed) for seed in seeds)
    ours = statistics.median(fit["ess"] / fit_s for fit_s, fit in our_fits(run, "mcmc"))
    yield Figure(ours, "ESS/s", smallest_bulk_ess(seeds) / seconds, "CmdStan", at_least=20)


ROWS = [
    against("map-vs-bfgs", "map", "optimize algorithm=bfgs", 100),
    against("svi-vs-pathfinder", "svi", "pathfinder", 10),
    Row("stan/mcmc-vs-nuts", mcmc, on_request=True),
]
