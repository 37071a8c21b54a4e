"""Writes the results as Markdown tables and as an SVG chart."""

import math
from collections.abc import Iterator
from xml.sax.saxutils import escape

from .compare import Row

LABEL_WIDTH, PLOT_WIDTH, MARGIN, ROW_HEIGHT, TOP = 290, 440, 60, 26, 56
WIN, LOSS, INK, GRID = "#2a78b5", "#c8483c", "#24292f", "#d8dee4"


def table(header: list[str], lines: list[list[str]]) -> str:
    """Text in the first column, and figures in the others."""
    widths = [max(map(len, column)) for column in zip(header, *lines)]

    def line(cells: list[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(cells[1:], widths[1:]))]
        return f"| {' | '.join(padded)} |\n"

    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "".join(map(line, [header, rule, *lines]))


def speed_table(rows: list[Row]) -> str:
    return table_of([_cells(row) for row in rows])


def _cells(row: Row) -> dict[str, str]:
    cells = {"Workload": row.title, "Tessera, ms": f"{row.milliseconds:.2f}"}
    cells |= {"llvmpipe, ms": f"{row.baseline_milliseconds:.2f}", "Which": row.baseline, "Ratio": f"{row.ratio:.2f}"}
    cells |= {"With AVX2": f"{row.avx2_ratio:.2f}"} if row.avx2_ratio else {}
    cells["Goal"] = f"{'missed ' * (row.ratio < row.goal)}{row.goal:g}"
    cells["Tessera, MB"] = f"{'more: ' * (row.megabytes > row.baseline_megabytes)}{row.megabytes:.0f}"
    return cells | {"llvmpipe, MB": f"{row.baseline_megabytes:.0f}"}


def table_of(lines: list[dict[str, str]]) -> str:
    return table(list(lines[0]), [list(line.values()) for line in lines])


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _chart_elements(rows: list[Row], bottom: int) -> Iterator[str]:
    lowest = min(0, math.floor(math.log2(min(row.ratio for row in rows))))
    highest = max(1, math.ceil(math.log2(max(row.ratio for row in rows))))

    def x_of(ratio: float) -> float:
        return LABEL_WIDTH + PLOT_WIDTH * (math.log2(ratio) - lowest) / (highest - lowest)

    yield _text(LABEL_WIDTH, 22, "Tessera's speed as a multiple of llvmpipe's (logarithmic)")
    for tick in (2.0**power for power in range(lowest, highest + 1)):
        yield f'<path d="M{x_of(tick):.1f} {TOP - 6}V{bottom}" stroke="{INK if tick == 1 else GRID}"/>'
        yield _text(x_of(tick), TOP - 12, f"{tick:g}×", "middle")
    for index, row in enumerate(rows):
        y = TOP + index * ROW_HEIGHT
        left, right = sorted((x_of(1), x_of(row.ratio)))
        colour = WIN if row.ratio >= 1 else LOSS
        yield f'<rect x="{left:.1f}" y="{y + 4}" width="{right - left:.1f}" height="18" fill="{colour}"/>'
        yield _text(LABEL_WIDTH - 10, y + 18, row.title, "end")
        yield _text(right + 6, y + 18, f"{row.ratio:.2f}×")


def chart(rows: list[Row]) -> str:
    width, bottom = LABEL_WIDTH + PLOT_WIDTH + MARGIN, TOP + len(rows) * ROW_HEIGHT
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 14}"'
        f' font-family="sans-serif" font-size="13" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        *_chart_elements(rows, bottom),
        "</svg>\n",
    ])
