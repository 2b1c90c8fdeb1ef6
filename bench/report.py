"""Output shared by the benchmark scripts."""


def shown(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.4g} s"


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        print("  ".join(c.ljust(width) for c, width in zip(row, widths, strict=True)).rstrip())
    print(flush=True)
