#!/usr/bin/env python3
"""Rewrites programs of random kernels, and checks on the CPU that they print what they did before.

The same seed gives the same program. warpfit and cuda-on-cpu must be on PATH.
"""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import gathers
import layouts
import strides
from program import assemble

INPUTS = Path(__file__).resolve().parent.parent / "lit/Inputs"
STRATEGIES = ["duplicate", "reposition", "share"]
TRICKY_SHARE = 0.2
# A kernel without a trick must not be left alone for these: the checker would be too weak.
DOUBTS = {"different", "unknown", "audit", "does-not-compile"}


class Failure(Exception):
    pass


def call(*command: object, **variables: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([str(word) for word in command], env=os.environ | variables,
                          capture_output=True, text=True, timeout=1200)
    if done.returncode:
        raise Failure(f"{command[0]} exits with {done.returncode}: {done.stderr[-2000:]}")
    return done


def generate(seed: int, options: argparse.Namespace) -> str:
    draw = random.Random(seed)
    pieces = []
    for number in range(options.layouts + options.gathers):
        is_tricky = draw.random() < TRICKY_SHARE
        name = f"{'tricky' if is_tricky else 'plain'}{number}"
        pieces.append(layouts.random_kernel(name, draw, is_tricky, draw.random() < options.searched)
                      if number < options.layouts else gathers.random_kernel(name, draw, is_tricky))
    for number in range(len(pieces), len(pieces) + options.strides):
        is_tricky = draw.random() < TRICKY_SHARE
        name = f"{'tricky' if is_tricky else 'plain'}{number}"
        pieces.append(strides.random_kernel(name, draw, is_tricky))
    return assemble([layouts.PRELUDE, gathers.PRELUDE, strides.PRELUDE], pieces)


def tally(report: str) -> Counter[str]:
    """Counts the findings that were rewritten, by their pass, and the others by their reason."""
    counts: Counter[str] = Counter()
    for finding in re.split(r"\n(?=\S+ warning: )", report.strip()) if report.strip() else []:
        found_by, *reasons = re.findall(r" \[([a-z-]+)\]$", finding, re.M)
        counts[f"left alone: {reasons[0]}" if reasons else f"rewritten: {found_by}"] += 1
        if DOUBTS.intersection(reasons) and re.search(r" in '(in::)?plain", finding):
            raise Failure(f"a sound rewrite is not proved:\n{finding}")
    return counts


def check(seed: int, options: argparse.Namespace, folder: Path) -> Counter[str]:
    original, rewritten = folder / f"seed{seed}.cu", folder / f"seed{seed}-rewritten.cu"
    original.write_text(generate(seed, options))
    flags = ["-O3", f"-I{INPUTS}", *shlex.split(call("warpfit", "--cflags").stdout)]
    targets = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in options.architectures]
    report = call("warpfit", "rewrite", original, "--any-gain", "-o", rewritten, "--",
                  *flags, *targets).stderr
    for each in options.architectures:
        own = [f"-arch=sm_{each}", *flags]
        call("cuda-on-cpu", original, "-o", folder / "old", "--no-runtime", *own)
        call("cuda-on-cpu", rewritten, "-o", folder / "new", "--sanitize", *own)
        expected = call(folder / "old").stdout.splitlines()
        for strategy in STRATEGIES if options.gathers else ["off"]:
            actual = call(folder / "new", WARPFIT_STRATEGY=strategy,
                          ASAN_OPTIONS="detect_leaks=0:detect_stack_use_after_return=0").stdout
            if not expected or actual.splitlines() != expected:
                wrong = sorted(set(actual.splitlines()) ^ set(expected))[:4]
                raise Failure(f"other results on sm_{each} under {strategy}: {wrong}")
    return tally(report)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+", help="one for each program")
    parser.add_argument("--layouts", type=int, default=40, help="kernels with a shared array")
    parser.add_argument("--gathers", type=int, default=10, help="kernels with an irregular read")
    parser.add_argument("--strides", type=int, default=10, help="kernels with a strided access")
    parser.add_argument("--searched", type=float, default=0.5,
                        help="the share of arrays whose layout is not dictated at random")
    parser.add_argument("--architectures", type=int, nargs="+", default=[80, 90])
    parser.add_argument("--keep", type=Path, help="a folder for the programs")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    failed = 0
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                total += check(seed, options, options.keep or Path(scratch))
            except Failure as cause:
                print(f"seed {seed}: {cause}", flush=True)
                failed += 1
    for what, count in sorted(total.items()):
        print(f"{what} {count}")
    print(f"programs: {len(options.seeds) - failed} kept their results, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
