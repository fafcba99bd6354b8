"""Simulated sensors, each of which knows the truth that bayesd is to find."""
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scratch_daemon import Reply

Estimate = tuple[float, float, float]  # the value, and the bounds of its 95% interval


def scalar(summary: Reply) -> Estimate:
    return summary["mean"], summary["lower"], summary["upper"]


@dataclass(frozen=True)
class Sensor:
    name: str
    question: str
    spec: dict[str, Any]
    truth: Callable[[float], float]  # at so many seconds
    read: Callable[[random.Random, float], dict[str, Any]]
    estimate: Callable[[Reply], Estimate] = scalar


def boiler_temperature(seconds: float) -> float:
    return 77 + 6 * math.sin(seconds / 4)


def ball_height(rng: random.Random, _seconds: float) -> dict[str, Any]:
    """The same throw again and again, caught at a random moment."""
    t = rng.uniform(0, 4)
    return {"t": t, "value": rng.gauss(1.5 + 20 * t - 9.81 / 2 * t**2, 1), "sd": 1}


def gravity(summary: Reply) -> Estimate:
    return -2 * summary["mean"][2], -2 * summary["upper"][2], -2 * summary["lower"][2]


def flood(rarity: float) -> float:
    """The GEV's level that a year exceeds with probability 1 - exp(-rarity)."""
    return 4 + 0.5 * math.expm1(-0.1 * math.log(rarity)) / 0.1


def century_flood(summary: Reply) -> Estimate:
    for level in summary.get("return_levels") or []:
        if level["period"] == 100:
            return level["value"], level["lower"], level["upper"]
    return math.nan, math.nan, math.nan


SENSORS = [
    Sensor("tank/depth", "a fixed value", {"model": "normal", "unit": "m"},
           lambda _: 2.5, lambda rng, _: {"value": rng.gauss(2.5, 0.3)}),
    Sensor("boiler/temp", "a moving value",
           {"model": "level", "unit": "°C", "alerts": [{"id": "too-hot", "above": 80}]},
           boiler_temperature, lambda rng, seconds: {"value": rng.gauss(boiler_temperature(seconds), 1)}),
    Sensor("ball/height", "g, from a trajectory", {"model": "polynomial", "degree": 2, "unit": "m"},
           lambda _: 9.81, ball_height, gravity),
    Sensor("api/errors", "an error rate", {"model": "bernoulli"},
           lambda _: 0.03, lambda rng, _: {"value": sum(rng.random() < 0.03 for _ in range(9)), "trials": 9}),
    Sensor("river/peak", "the 100-year flood", {"model": "gev", "unit": "m"},
           lambda _: flood(-math.log(0.99)), lambda rng, _: {"value": flood(rng.expovariate(1))},
           century_flood),
]
