"""Times `sweep` on AIV kernels, whose copy loops have to be folded."""

from collections.abc import Iterator

from benchmarks.sweeps import ROOT, warm

EXAMPLE = ROOT / "examples" / "my_aiv_allgather"
MOST_SECONDS = 5


def aiv() -> Iterator[str]:
    """Three calls on 8 ranks of 56 cores, with a warm cache."""
    for size in ("4KiB", "8MiB", "512MiB"):
        figure = warm(EXAMPLE, "--ranks=8", "--cores=56", f"--size={size}", version=ROOT)
        excess = f" (more than {MOST_SECONDS} s)" if figure.seconds > MOST_SECONDS else ""
        yield f"{EXAMPLE.name}, {size}: {figure.seconds:.1f} s, {figure.megabytes} MB{excess}"
