"""Times regress beside its peers on identical data, checks that the answers agree, and prints a table.

The status is 1 if an answer is wrong or a contender fails. A missed target is only listed.
"""

import argparse
import dataclasses
import importlib
import re
import sys
from fnmatch import fnmatchcase

from harness import contenders, sweep, table
from harness.compare import Comparison, Trial, compare
from harness.contenders import Failure
from harness.data import VARIANTS
from harness.row import Peer, Row, Shape


def parse_shape(text: str) -> Shape:
    match = re.fullmatch(r"([1-9]\d*)([kM]?)x([1-9]\d*)([kM]?)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text} is not a shape such as 200kx100")
    sizes = {"": 1, "k": 10**3, "M": 10**6}
    return int(match[1]) * sizes[match[2]], int(match[3]) * sizes[match[4]]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", default=["*"], help="names of rows or families, or patterns such as 'ridge-*'")
    add("--list", action="store_true", help="list the rows")
    add("--seed", type=int, default=0)
    add("--shape", type=parse_shape, action="append", help="another shape, such as 200kx100; may be repeated")
    add("--variant", action="append", choices=["plain", *VARIANTS, "all"], help="may be repeated")
    add("--sweep", action="store_true", help="run every variant at three sizes, and list the worst gaps")
    add("--peer", action="append", help="run only this peer, or none; may be repeated")
    add("--reuse-peers", action="store_true", help="take the peers' results from their last run")
    add("--budget", type=float, default=0.4, help="seconds of repetitions for each timing (%(default)s)")
    add("--build-only", action="store_true", help="install and build what the rows need, and stop")
    return parser


def load_rows() -> list[tuple[str, Row]]:
    families = sorted(path.stem for path in contenders.BENCHMARKS.glob("rows/[!_]*.py"))
    return [(family, row) for family in families for row in importlib.import_module(f"rows.{family}").ROWS]


def select_rows(patterns: list[str]) -> list[tuple[str, Row]]:
    selected = []
    for pattern in patterns:
        found = [
            (family, row)
            for family, row in load_rows()
            if pattern == family or fnmatchcase(row.name, pattern)
        ]
        if not found:
            raise Failure(f"no row is named {pattern}; --list shows them")
        selected += [pair for pair in found if pair not in selected]
    return selected


def make_trials(options: argparse.Namespace) -> list[Trial]:
    requested = options.variant or ["all" if options.sweep else "plain"]
    trials = [
        Trial(family, sized, variant, options.seed, options.budget)
        for family, row in select_rows(options.rows)
        for sized in resize_row(row, sweep.make_shapes(row) if options.sweep else options.shape)
        for variant in ["plain", *row.variants]
        if variant in requested or "all" in requested
    ]
    if not trials:
        raise Failure("none of these rows has that variant; --list shows them")
    return trials


def resize_row(row: Row, shapes: list[Shape] | None) -> list[Row]:
    """A target belongs to a row's own shape. At any other, the aim is to be no slower."""
    if not shapes or not row.shape:
        return [row]
    return [row if each == row.shape else dataclasses.replace(row, shape=each, target=1) for each in shapes]


def select_peers(row: Row, names: list[str] | None) -> list[Peer]:
    return [peer for peer in row.peers if not names or peer.name.lower() in map(str.lower, names)]


def prepare(trials: list[Trial], peer_names: list[str] | None) -> None:
    known = {peer.name.lower() for trial in trials for peer in trial.row.peers} | {"none"}
    if unknown := {name.lower() for name in peer_names or []} - known:
        raise Failure(f"no peer is named {unknown.pop()}; choose from {', '.join(sorted(known))}")
    contenders.build_families({trial.family for trial in trials})
    for trial in trials:
        for peer in select_peers(trial.row, peer_names):
            contenders.get_peer_command(trial.family, peer)


def run_trials(trials: list[Trial], options: argparse.Namespace) -> bool:
    lines, plain_seconds, succeeded = [], {}, True
    results: list[Comparison] = []
    for trial in trials:
        try:
            result = compare(trial, select_peers(trial.row, options.peer), options.reuse_peers)
        except (Failure, ValueError) as failure:
            print(f"{trial.row.name}: {failure}", file=sys.stderr)
            lines.append(f"| {trial.row.title} | FAILED |")
            succeeded = False
            continue
        key = trial.row.name, trial.row.shape
        if trial.variant == "plain":
            plain_seconds[key] = result.seconds
        results.append(result)
        lines.append(table.format_line(result, plain_seconds.get(key)))
        succeeded &= not result.is_wrong
    print(f"\n{table.describe_machine()}; seed {options.seed}\n", table.HEADER, *lines, sep="\n")
    print("", *table.list_missed_targets(results), *sweep.list_steep_growth(results), sep="\n")
    return succeeded


def main(options: argparse.Namespace) -> bool:
    if options.list:
        for family, row in select_rows(options.rows):
            print(f"{family:14} {row.name:24} {row.title}", *(f"[{variant}]" for variant in row.variants))
        return True
    trials = make_trials(options)
    prepare(trials, options.peer)
    return options.build_only or run_trials(trials, options)


if __name__ == "__main__":
    try:
        sys.exit(0 if main(make_parser().parse_args()) else 1)
    except Failure as failure:
        sys.exit(f"benchmarks/run: {failure}")
