#!/usr/bin/env python3
"""Checks that includes point one way, and that each public header compiles alone without a warning."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[1] / "include"

# A header may include those of its own directory and of earlier ones. The entry points, in ".", come last.
LAYERS = [
    *["core", "numeric", "data", "statistics", "solvers", "estimator"],
    *["metrics", "table", "model_selection", "preprocessing", "formula"],
    *["linear", "tree", "svm", "neighbors", "neural"],
    *["compose", "inference", "plot", "serialize"],
    ".",
]
INTERNAL = re.compile("/(detail|csv|fields|numeric|statistics|solvers)/")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]

Graph = dict[str, list[str]]


def read_include_graph() -> Graph:
    pattern = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)', re.MULTILINE)
    paths = sorted(INCLUDE.rglob("*.hpp"))
    return {path.relative_to(INCLUDE).as_posix(): pattern.findall(path.read_text()) for path in paths}


def get_layer(header: str) -> str:
    parts = header.split("/")
    return parts[1] if len(parts) > 2 else "."


def find_transitive_includes(graph: Graph, header: str) -> set[str]:
    transitive_includes: set[str] = set()
    pending = [header]
    while pending:
        unvisited = set(graph.get(pending.pop(), [])) - transitive_includes
        transitive_includes |= unvisited
        pending += unvisited
    return transitive_includes


def find_layering_errors(graph: Graph) -> Iterator[str]:
    for header, includes in graph.items():
        if get_layer(header) not in LAYERS:
            yield f"{header}: its directory is not among the LAYERS of {Path(__file__).name}"
            continue
        later_layers = LAYERS[LAYERS.index(get_layer(header)) + 1 :]
        for included in includes:
            if included in graph and get_layer(included) in later_layers:
                yield f"{header}: includes {included}, which belongs to a later layer"
            elif included not in graph and (INCLUDE / header).parent.joinpath(included).is_file():
                yield f"{header}: includes {included} by a relative path; start it with regress/"
    for included in sorted(find_transitive_includes(graph, "regress/regress.hpp")):
        if re.match(r"(unsupported/)?Eigen/(?!Core$)|nlohmann/|mpi\.h", included):
            yield f"regress/regress.hpp: reaches <{included}>, but may depend only on <Eigen/Core>"


def get_system_include_flags(package: str) -> list[str]:
    flags = subprocess.run(["pkg-config", "--cflags-only-I", package], capture_output=True, text=True).stdout
    return ["-isystem" + flag.removeprefix("-I") for flag in shlex.split(flags)]


def find_compile_errors(graph: Graph, headers: list[str], temporary_directory: Path) -> Iterator[str]:
    mpi = get_system_include_flags("mpi")
    compiler = [os.environ.get("CXX", "c++"), "-std=c++23", "-fopenmp", "-DOMPI_SKIP_MPICXX", *WARNINGS]
    compiler += [f"-I{INCLUDE}", *get_system_include_flags("eigen3"), *mpi]
    eigen = temporary_directory / "eigen.hpp"
    eigen.write_text("#include <Eigen/Core>\n")
    subprocess.run([*compiler, "-xc++-header", str(eigen), "-o", f"{eigen}.gch"], check=True)

    def compile_header(header: str) -> str:
        transitive_includes = find_transitive_includes(graph, header)
        if "mpi.h" in transitive_includes and not mpi:
            print(f"{header}: skipped, because MPI is not installed")
            return ""
        # Only a header that includes Eigen anyway gets it precompiled, so no missing include is hidden.
        precompiled = ["-include", str(eigen)] if "Eigen/Core" in transitive_includes else []
        command = [*compiler, *precompiled, "-fsyntax-only", "-xc++", "-"]
        unit = f"#include <{header}>\n" * 2
        result = subprocess.run(command, input=unit, capture_output=True, text=True)
        return f"{header}: does not compile alone\n{result.stderr[:3000]}" if result.returncode else ""

    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        yield from filter(None, pool.map(compile_header, headers))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*", help="compile only the headers of these, such as linear")
    parser.add_argument("--all", action="store_true", help="compile the internal headers too")
    arguments = parser.parse_args()
    directories = arguments.directories
    if unknown := set(directories) - set(LAYERS):
        parser.error(f"unknown directory {unknown.pop()}; the directories are {' '.join(LAYERS)}")

    graph = read_include_graph()
    headers = [header for header in graph if not directories or get_layer(header) in directories]
    headers = [header for header in headers if arguments.all or not INTERNAL.search(header)]
    with tempfile.TemporaryDirectory() as temporary_directory:
        errors = [
            *find_layering_errors(graph),
            *find_compile_errors(graph, headers, Path(temporary_directory)),
        ]
    print(*errors, f"{len(headers)} headers, {len(errors)} errors", sep="\n")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
