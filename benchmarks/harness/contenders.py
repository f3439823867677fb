"""Installs, builds and runs the contenders, each in a process of its own."""

import functools
import hashlib
import os
import shlex
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from harness.case import Array, read_array
from harness.row import Peer

BENCHMARKS = Path(__file__).resolve().parents[1]
ROOT = BENCHMARKS.parent
BUILD = ROOT / "build" / "benchmarks"


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Outcome:
    seconds: float
    bytes: float
    answer: Array

    @staticmethod
    def read(path: Path) -> "Outcome":
        values = read_array(path).ravel()
        return Outcome(values[0], values[1], values[2:])


def run_command(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        words = shlex.join(map(str, command))
        raise Failure(
            f"{words} ended with status {result.returncode}\n{(result.stdout + result.stderr)[:6000]}"
        )
    return result.stdout


def get_compiler_command() -> list[str]:
    """The command line that a user of the CMake target gets."""
    eigen = shlex.split(run_command("pkg-config", "--cflags", "eigen3"))
    return [
        os.environ.get("CXX", "c++"),
        "-std=c++23",
        "-O2",
        "-DNDEBUG",
        "-fopenmp",
        f"-I{ROOT}/include",
        *eigen,
    ]


@functools.cache
def environment(name: str) -> Path:
    result = subprocess.run([BENCHMARKS / "peers" / "install", name], stdout=subprocess.PIPE, text=True)
    if result.returncode:
        raise Failure(f"{name} could not be installed")
    return Path(result.stdout.strip())


@functools.cache
def mlpack_program() -> Path:
    """It is kept with mlpack, under the hash of its sources, and gets the best flags for this machine."""
    home, source = environment("mlpack"), BENCHMARKS / "peers" / "mlpack.cpp"
    text = b"".join(path.read_bytes() for path in [source, *sorted(BENCHMARKS.glob("harness/*.hpp"))])
    program = home / "bin" / f"regress-peer-{hashlib.sha256(text).hexdigest()[:12]}"
    if not program.exists():
        print("Building the mlpack peer", file=sys.stderr)
        flags = ["-march=native", "-DARMA_DONT_USE_WRAPPER", f"-I{BENCHMARKS}", f"-isystem{home}/include"]
        flags.append("-Wno-template-body")  # Debian's RapidJSON has an ill-formed template that nothing uses.
        libraries = [f"-L{home}/lib", f"-Wl,-rpath,{home}/lib", "-lopenblas"]
        run_command(*get_compiler_command(), *flags, source, *libraries, "-o", program)
    return program


def build_families(families: Collection[str]) -> None:
    targets = [f"bench_{name}" for name in families if (BENCHMARKS / "rows" / f"{name}.cpp").exists()]
    if targets:
        print("Building", *targets, file=sys.stderr)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        run_command("cmake", "-S", ROOT, "--preset", "benchmarks")
        run_command("cmake", "--build", BUILD, "--parallel", jobs, "--target", *targets)


def get_peer_command(family: str, peer: Peer) -> list[str | Path]:
    """Installs the peer if need be. The command takes WORK DIRECTORY FORM."""
    if peer.runner == "cpp":
        return [BUILD / "benchmarks" / f"bench_{family}"]
    if peer.runner == "mlpack":
        return [mlpack_program()]
    programs = environment(peer.runner) / "bin"
    if peer.runner == "r":
        return [programs / "Rscript", BENCHMARKS / "harness" / "case.R", BENCHMARKS / "rows" / f"{family}.R"]
    return [programs / "python", "-m", "harness.worker", family]


def run(family: str, peer: Peer, directory: Path, form: str) -> Outcome:
    result = directory / "result.f64"
    result.unlink(missing_ok=True)
    run_command(*get_peer_command(family, peer), peer.work, directory, form)
    outcome = Outcome.read(result)
    if not outcome.seconds > 0:
        raise Failure(f"{peer.work} of {peer.name} did not call time()")
    return outcome
