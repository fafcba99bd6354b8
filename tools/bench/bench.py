"""Prints bayesd, as shipped, beside its yardsticks. Exits with 1 where a target is missed."""
import argparse
import sys

import acknowledged
import fits
import interfaces
import large
import models
import stan
import stream
import tables
import tail
import variants
from figures import Figure, Result, Row, Run, Unavailable

ROWS = [row for group in (stream, variants, models, fits, stan, acknowledged, tables, tail, large, interfaces)
        for row in group.ROWS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="a group, a row, or any run of the parts of a name in --list; "
                             "by default, all that are not on request")
    parser.add_argument("--list", action="store_true", help="name the rows")
    parser.add_argument("--repeats", type=int, help="runs to take the median of (default: as in --list)")
    parser.add_argument("--seconds", type=float, default=0.5, help="of sending, for each rate (default 0.5)")
    parser.add_argument("--minutes", type=float, default=10, help="of the soak (default 10)")
    parser.add_argument("--smoke", action="store_true", help="tiny sizes: only checks that the rows work")
    arguments = parser.parse_args()
    for name in arguments.names:
        if not any(is_called(row, name) for row in ROWS):
            parser.error(f"no row is called {name}; see --list")
    return arguments


def is_called(row: Row, name: str) -> bool:
    return f"/{name}/" in f"/{row.name}/"


def amount(value: float) -> str:
    rounded = float(f"{value:.3g}")
    size, suffix = (1e6, "M") if rounded >= 1e6 else (1e3, "k") if rounded >= 1e4 else (1, "")
    return f"{rounded / size:g}{suffix}"


def describe(result: Result, judged: bool) -> str:
    figure = result.figure
    text, times = f"{amount(figure.ours):>7} {figure.unit:<11}", ""
    if figure.theirs is not None:
        text, times = text + f"{result.score:7.2f}x {figure.yardstick} ({amount(figure.theirs)})", "x"
    for words, bound in (("at least", figure.at_least), ("at most", figure.at_most)):
        if bound is not None and judged:
            text = f"{text:<58} {'MISSED' if result.missed else 'met'}: {words} {bound:g}{times}"
    return text.rstrip()


def measure(row: Row, arguments: argparse.Namespace) -> list[Result]:
    seconds, minutes = (0.01, 0.02) if arguments.smoke else (arguments.seconds, arguments.minutes)
    repeats = arguments.repeats or (1 if arguments.smoke else row.repeats)
    runs: list[list[Figure]] = [list(row.measure(Run(repeat, seconds, minutes, arguments.smoke)))
                                for repeat in range(repeats)]
    return [Result.of(figures) for figures in zip(*runs)]


def print_matrix(results: dict[str, Result]) -> None:
    """The rows interfaces/INTERFACE/MODEL once more, as a Markdown table."""
    table: dict[str, dict[str, str]] = {}
    for name, result in results.items():
        if name.startswith("interfaces/"):
            _, interface, model = name.split()[0].split("/")
            table.setdefault(model, {})[f"{interface}, {result.figure.label}"] = amount(result.figure.ours)
    columns = list(dict.fromkeys(column for cells in table.values() for column in cells))
    if table:
        lines = [["Readings a second", *columns], ["---"] * (len(columns) + 1)]
        lines += [[model, *(cells.get(column, "") for column in columns)] for model, cells in table.items()]
        print("", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


def chosen_rows(arguments: argparse.Namespace) -> list[Row]:
    if arguments.names:
        return [row for row in ROWS if any(is_called(row, name) for name in arguments.names)]
    if arguments.list:
        return ROWS
    return [row for row in ROWS if not row.on_request or (arguments.smoke and row not in stan.ROWS)]


def main() -> int:
    arguments = parse_arguments()
    results: dict[str, Result] = {}
    for row in chosen_rows(arguments):
        if arguments.list:
            print(f"{row.name:<40} repeats: {row.repeats}{', on request' * row.on_request}")
            continue
        try:
            for result in measure(row, arguments):
                name = f"{row.name} {result.figure.label}"
                results[name] = result
                print(f"{name:<44}{describe(result, judged=not arguments.smoke)}", flush=True)
        except Unavailable as cause:
            print(f"{row.name:<44}skipped: {cause}")
    print_matrix(results)
    return not arguments.smoke and any(result.missed for result in results.values())


if __name__ == "__main__":
    sys.exit(main())
