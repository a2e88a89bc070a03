#!/usr/bin/env python3
"""Times Weft's Matrix Market reader and writer against SciPy's (fast_matrix_market).

For each square FILE, both read it and write its square to a new file, in turns, on the same number
of threads. The best time of each is printed. Needs SciPy 1.12 or later, and threadpoolctl.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import scipy.io  # type: ignore
from threadpoolctl import threadpool_limits  # type: ignore


def time_weft(tool: str, source: Path, product: Path, threads: int) -> dict[str, float]:
    """The seconds that the tool reports for each step."""
    summary = subprocess.run(
        [tool, "multiply", source, source, "-o", product],
        env=os.environ | {"OMP_NUM_THREADS": str(threads)},
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    ).stderr
    if threads > 1 and f"{threads} threads" not in summary:
        raise SystemExit(f"{tool} did not run on {threads} threads; use an OpenMP build")
    return {
        f"weft {step}": float(number) / (1000 if unit == "ms" else 1)
        for step, number, unit in re.findall(r"(read|write) ([\d.]+) (ms|s)\b", summary)
    }


def time_scipy(source: Path, product: Path, threads: int) -> dict[str, float]:
    """Reads `source`, and writes again what `product` holds."""
    square = scipy.io.mmread(product).tocsr()
    product.unlink()
    with threadpool_limits(limits=threads):
        start = time.perf_counter()
        triplets = scipy.io.mmread(source)
        parsed = time.perf_counter()
        triplets.tocsr()
        converted = time.perf_counter()
        scipy.io.mmwrite(product, square, symmetry="general")
        written = time.perf_counter()
    product.unlink()
    return {
        "scipy read": parsed - start,
        "scipy csr": converted - start,
        "scipy write": written - converted,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the weft program")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    columns = ["weft read", "scipy read", "scipy csr", "weft write", "scipy write"]
    print(f"{'milliseconds':20}", *(f"{column:>12}" for column in columns))
    with tempfile.TemporaryDirectory() as folder:
        product = Path(folder) / "product.mtx"
        for source in arguments.files:
            rounds = [
                time_weft(arguments.tool, source, product, arguments.threads)
                | time_scipy(source, product, arguments.threads)
                for _ in range(arguments.rounds)
            ]
            best = (min(times[column] for times in rounds) for column in columns)
            print(f"{source.name:20}", *(f"{1000 * seconds:12.0f}" for seconds in best), flush=True)


if __name__ == "__main__":
    main()
