"""Times crossfft from Python beside its peers, with the output allocated in each call.

    python python/benchmark.py benches/compare/rows/cpu.csv
    python python/benchmark.py benches/compare/rows/gpu-everyday.csv --device cuda

On the CPU the peers are SciPy, NumPy and ducc0, and each has one thread. On CUDA it is PyTorch.
It prints each row's microseconds a call, and then each peer's time over crossfft's.
"""

import argparse
import csv
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import crossfft

Call = Callable[[], Any]

FUNCTIONS = {"c2c": "fft", "r2c": "rfft", "dct2": "dct"}
#: The most that a peer's result may differ from crossfft's, in relative L2 norm.
TOLERANCE = {"f32": 1e-5, "f64": 1e-13}


@dataclass(frozen=True)
class Row:
    """A batch of transforms over the last axes of a packed array."""

    kind: str
    precision: str
    lengths: tuple[int, ...]
    batch: int

    def __str__(self) -> str:
        return f"{self.kind},{self.precision},{'x'.join(map(str, self.lengths))},{self.batch}"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the input."""
        return self.lengths if self.batch == 1 else (self.batch, *self.lengths)

    @property
    def dtype(self) -> str:
        """The name of the input's dtype."""
        bits = int(self.precision[1:])
        return f"complex{2 * bits}" if self.kind == "c2c" else f"float{bits}"

    @property
    def axes(self) -> tuple[int, ...]:
        """The axes that are transformed."""
        return tuple(range(len(self.shape)))[-len(self.lengths) :]

    def call(self, module: Any, x: Any, axes_keyword: str = "axes", **options: Any) -> Call:
        """Return the call that a user of `module` would write."""
        if len(self.lengths) == 1:
            return partial(getattr(module, FUNCTIONS[self.kind]), x, **options)
        function = getattr(module, FUNCTIONS[self.kind] + "n")
        return partial(function, x, **{axes_keyword: self.axes}, **options)


def read_rows(path: Path) -> list[Row]:
    """Return the rows of a CSV file."""
    with path.open(newline="") as file:
        return [
            Row(r["kind"], r["precision"], tuple(map(int, r["shape"].split("x"))), int(r["batch"]))
            for r in csv.DictReader(file)
        ]


def cpu_calls(row: Row) -> dict[str, Call]:
    """Return each contender's call on a NumPy array."""
    import ducc0
    import scipy.fft

    real = np.finfo(row.dtype).dtype
    count = np.prod(row.shape) * np.dtype(row.dtype).itemsize // real.itemsize
    x = (np.random.default_rng(0).random(count, real) - 0.5).view(row.dtype).reshape(row.shape)
    ducc = partial(ducc0.fft.dct, type=2) if row.kind == "dct2" else getattr(ducc0.fft, row.kind)
    calls: dict[str, Call] = {
        "crossfft": row.call(crossfft, x, workers=1),
        "scipy": row.call(scipy.fft, x, workers=1),
        "ducc0": partial(ducc, x, axes=row.axes, nthreads=1),
    }
    return calls if row.kind == "dct2" else calls | {"numpy": row.call(np.fft, x)}


def cuda_calls(row: Row) -> dict[str, Call]:
    """Return each contender's call on a CUDA tensor."""
    import torch

    x = torch.randn(row.shape, dtype=getattr(torch, row.dtype), device="cuda")
    return {"crossfft": row.call(crossfft, x), "torch": row.call(torch.fft, x, "dim")}


def check(row: Row, calls: dict[str, Call]) -> None:
    """Exit unless every contender gives crossfft's result."""

    def norm(x: Any) -> float:
        return math.sqrt((abs(x) ** 2).sum())

    ours = calls["crossfft"]()
    for name, call in calls.items():
        error = norm(call() - ours) / norm(ours)
        if not error <= TOLERANCE[row.precision]:
            raise SystemExit(f"{row}: {name} differs from crossfft by {error:.1e}")


def seconds_a_call(call: Call, count: int, wait: Call) -> float:
    """Time `count` calls in a row, and the wait for their work to end."""
    wait()
    start = time.perf_counter()
    for _ in range(count):
        call()
    wait()
    return (time.perf_counter() - start) / count


def measure(calls: dict[str, Call], rounds: int, seconds: float, wait: Call) -> dict[str, float]:
    """Return each contender's median time, over rounds in which they take turns."""
    counts = {
        name: 1 + int(seconds / seconds_a_call(call, 1, wait)) for name, call in calls.items()
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            times[name].append(seconds_a_call(call, counts[name], wait))
    return {name: statistics.median(each) for name, each in times.items()}


def summarize(results: dict[Row, dict[str, float]], peer: str) -> str:
    """Describe a peer's time over crossfft's."""
    ratios = {
        row: times[peer] / times["crossfft"] for row, times in results.items() if peer in times
    }
    worst = min(ratios, key=ratios.__getitem__)
    return (
        f"# {peer}: {statistics.geometric_mean(ratios.values()):.2f} times crossfft's time by "
        f"geometric mean over {len(ratios)} rows; least {ratios[worst]:.2f}, at {worst}"
    )


def main() -> None:
    """Run the rows that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", type=Path, help="a CSV file of kind,precision,shape,batch")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--only", default="", help="run the rows that contain this text")
    parser.add_argument("--without", metavar="PEER", help="leave a peer out")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.01, help="the length of one turn")
    options = parser.parse_args()

    make_calls, wait, peers = cpu_calls, lambda: None, ["scipy", "numpy", "ducc0"]
    if options.device == "cuda":
        import torch

        make_calls, wait, peers = cuda_calls, torch.cuda.synchronize, ["torch"]

    names, results = ["crossfft", *peers], {}
    print("kind,precision,shape,batch", *names, sep=",")
    for row in read_rows(options.rows):
        if options.only in str(row):
            calls = make_calls(row)
            calls.pop(options.without, None)
            check(row, calls)
            times = results[row] = measure(calls, options.rounds, options.seconds, wait)
            cells = (f"{times[name] * 1e6:.2f}" if name in times else "" for name in names)
            print(row, *cells, sep=",", flush=True)
    for peer in peers:
        if any(peer in times for times in results.values()):
            print(summarize(results, peer))


if __name__ == "__main__":
    main()
