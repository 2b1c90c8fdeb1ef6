"""Output shared by the benchmark scripts."""


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        print("  ".join(c.ljust(width) for c, width in zip(row, widths, strict=True)).rstrip())
    print(flush=True)
