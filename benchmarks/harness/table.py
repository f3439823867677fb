"""The Markdown table."""

import math
import os
import platform
import re
from pathlib import Path

from harness.compare import Comparison
from harness.contenders import get_compiler_command, run_command

HEADER = (
    "| work | regress | fastest peer | ratio | extra memory | answers | other peers |\n"
    "|---|--:|---|--:|--:|---|---|"
)


def describe_machine() -> str:
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    model = re.search(r"model name\s*: (.*)", info)
    vectors = " with AVX-512" if "avx512f" in info else " with AVX2" if "avx2" in info else ""
    version = run_command(get_compiler_command()[0], "--version").splitlines()[0]
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}{vectors}; {version}"


def format_figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def format_duration(seconds: float) -> str:
    for unit, size in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= size:
            return f"{format_figure(seconds / size)} {unit}"
    return f"{format_figure(seconds * 1e9)} ns"


def format_count(number: int) -> str:
    for suffix, size in [("M", 10**6), ("k", 10**3)]:
        if number % size == 0 and number >= min(10 * size, 10**6):
            return f"{number // size}{suffix}"
    return str(number)


def format_title(result: Comparison, plain_seconds: float | None) -> str:
    row, variant = result.trial.row, result.trial.variant
    parts = [row.title]
    if row.shape:
        parts.append(" x ".join(map(format_count, row.shape)))
    if variant != "plain":
        parts.append(variant + (f" ({result.seconds / plain_seconds:.1f}x plain)" if plain_seconds else ""))
    return ", ".join(parts)


def format_answers(result: Comparison) -> str:
    for verdict, phrase in [("WRONG", "**WRONG** beside"), ("better", "better than")]:
        if names := [rival.name for rival in result.rivals if rival.verdict == verdict]:
            return f"{phrase} {', '.join(names)}"
    return "agree" if result.rivals else "not checked"


def format_line(result: Comparison, plain_seconds: float | None) -> str:
    fastest = result.fastest
    cells = [
        format_title(result, plain_seconds),
        format_duration(result.seconds),
        f"{fastest.name}, {format_duration(fastest.seconds)}" if fastest else "",
        f"{format_figure(result.ratio)}x" if fastest else "",
        "" if math.isnan(result.bytes) else f"{max(result.bytes, 0) / 1e6:.1f} MB",
        format_answers(result),
        "; ".join(
            f"{each.name}, {format_duration(each.seconds)}" for each in result.rivals if each is not fastest
        ),
    ]
    return f"| {' | '.join(cells)} |"


def list_missed_targets(results: list[Comparison]) -> list[str]:
    """One line per missed target, the largest gap first."""
    missed = [
        (each.ratio / each.target, each) for each in results if each.target and each.ratio < each.target
    ]
    return [
        f"Below its target of {each.target:.2g}x: {format_title(each, None)}, {format_figure(each.ratio)}x"
        for _, each in sorted(missed, key=lambda pair: pair[0])
    ]
