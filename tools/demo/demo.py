"""Feeds simulated sensors to a throwaway bayesd, and shows its estimates beside the truth."""
import argparse
import contextlib
import math
import random
import signal
import sys
import time

from scratch_daemon import Daemon, Reply
from sensors import SENSORS, Sensor

TICKS_A_SECOND = 20
HEADER = f"{'name':<12} {'asks for':<21}{'n':>5} {'truth':>7} {'estimate':>8}  {'95% interval':<17}status"


def describe(sensor: Sensor, summary: Reply, seconds: float) -> str:
    value, lower, upper = sensor.estimate(summary)
    known = math.isfinite(upper - lower) and upper > lower
    decimals = max(0, 1 - math.floor(math.log10(upper - lower))) if known else 2
    estimate = f"{value:>8.{decimals}f}  {lower:.{decimals}f} to {upper:.{decimals}f}" if known else ""
    alerts = [f"ALERT {alert['id']}" for alert in summary.get("alerts") or [] if alert["firing"]]
    truth = sensor.truth(seconds)
    return (f"{sensor.name:<12} {sensor.question:<21}{summary['n']:>5} {truth:>7.{decimals}f} "
            f"{estimate:<27}{', '.join(alerts) or summary['status']}")


def show(daemon: Daemon, seconds: float, over_the_last: bool) -> None:
    lines = ["", HEADER, *(describe(sensor, daemon.ask("get", name=sensor.name), seconds)
                           for sensor in SENSORS)]
    if sys.stdout.isatty():
        # Wrapping is off meanwhile, so that going back up lands on the table's first line.
        rewind = f"\033[{len(lines)}F\033[J" * over_the_last
        print(rewind + "\033[?7l" + "\n".join(lines) + "\033[?7h", flush=True)
    else:
        print(*lines, sep="\n", flush=True)


def simulate(daemon: Daemon, seconds: float) -> None:
    rng, start, tick = random.Random(1), time.time(), 0
    ticks_a_table = TICKS_A_SECOND // 4 if sys.stdout.isatty() else 2 * TICKS_A_SECOND
    while True:
        now = tick / TICKS_A_SECOND
        time.sleep(max(0, start + now - time.time()))
        daemon.observe([{"name": sensor.name, "time": start + now, **sensor.read(rng, now)}
                        for sensor in SENSORS])
        if tick % ticks_a_table == 0 or now >= seconds:
            show(daemon, now, over_the_last=tick > 0)
        if now >= seconds:
            return
        tick += 1


def main() -> None:
    parser = argparse.ArgumentParser("tools/demo.sh", description=__doc__)
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after so long")
    seconds = parser.parse_args().seconds
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError), Daemon() as daemon:
        for sensor in SENSORS:
            daemon.ask("define", name=sensor.name, spec=sensor.spec)
        print(f"Dashboard:        http://{daemon.http}/")
        print(f"From a terminal:  build/bayesctl --control {daemon.control} list")
        print("Ctrl-C stops the demo and removes its data.", flush=True)
        simulate(daemon, seconds)


if __name__ == "__main__":
    main()
