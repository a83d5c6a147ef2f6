"""Times and rates in words."""


def duration(seconds: float) -> str:
    """`12.35 us`."""
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size * 0.99995:
            return f"{seconds / size:.4g} {unit}"
    return f"{seconds * 1e9:.4g} ns" if seconds else "0 s"


def rate(bytes_a_second: float | None) -> str:
    """In GB/s of 10^9 bytes, as nccl-tests prints it."""
    return "-" if bytes_a_second is None else f"{bytes_a_second / 1e9:,.2f} GB/s"
