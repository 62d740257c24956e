"""Recall against speed as an SVG with no background, in colours that suit light and dark pages."""

import math
from collections.abc import Iterator
from html import escape

Curves = dict[str, list[tuple[float, float]]]
"""For each name, points of recall and microseconds. Ours come first: default, then exact."""

INK = "#7d8590"
OUR_COLOUR = "#e5534b"
COLOURS = ("#3987e5", "#2da44e", "#bf8700", "#a371f7", "#1b9aaa", "#d864ab", INK)
LEAST_RECALL, GOAL = 0.9, 0.98
PANEL, LEFT, TOP, WIDTH, HEIGHT = 430, 58, 44, 350, 240
LEGEND_ROW, LEGEND_COLUMNS = 18, 3


def label(x: float, y: float, text: str, anchor: str = "start", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{more}>{escape(text)}</text>'


def stroke(path: str, colour: str, more: str) -> str:
    return f'<path d="M{path}" fill="none" stroke="{colour}" {more}/>'


def panel(title: str, curves: Curves) -> Iterator[str]:
    rates = [1e6 / us for it in curves.values() for found, us in it if found >= LEAST_RECALL]
    low, high = math.log10(min(rates) / 1.3), math.log10(max(rates) * 1.6)
    bottom = TOP + HEIGHT

    def x(found: float) -> float:
        return round(LEFT + WIDTH * (found - LEAST_RECALL) / (1 - LEAST_RECALL), 1)

    def y(rate: float) -> float:
        return round(bottom - HEIGHT * (math.log10(rate) - low) / (high - low), 1)

    yield label(LEFT, 16, title, more=' font-weight="bold"')
    yield label(LEFT, 34, "queries a second")
    for rate in (step * 10**power for power in range(7) for step in (1, 2, 5)):
        if low <= math.log10(rate) <= high:
            yield stroke(f"{LEFT} {y(rate)}h{WIDTH}", INK, 'opacity=".25"')
            yield label(LEFT - 6, y(rate) + 4, f"{rate:,}", "end")
    for step in range(6):
        found = LEAST_RECALL + step * (1 - LEAST_RECALL) / 5
        yield label(x(found), bottom + 16, f"{found:.2f}", "middle")
    yield stroke(f"{x(GOAL)} {TOP}V{bottom}H{LEFT}h{WIDTH}", INK, 'stroke-dasharray="3 3"')
    yield label(LEFT + WIDTH / 2, bottom + 33, "recall of the ten nearest", "middle")
    for number, (name, points) in enumerate(curves.items()):
        colour = COLOURS[(number - 1) % len(COLOURS)] if number else OUR_COLOUR
        shown = [(x(found), y(1e6 / us)) for found, us in sorted(points) if found >= LEAST_RECALL]
        dot = f'r="{2.5 if number else 5}" fill="{colour}"'
        yield from (f'<circle cx="{px}" cy="{py}" {dot}/>' for px, py in shown)
        if number == 0:
            for (found, us), effort in zip(points, ("default", "exact"), strict=False):
                yield label(x(found), y(1e6 / us) - 9, effort, "middle", f' fill="{colour}"')
        elif shown:
            yield stroke(" ".join(f"{px} {py}" for px, py in shown), colour, 'stroke-width="1.5"')
        down, across = divmod(number, LEGEND_COLUMNS)
        left, base = LEFT + across * WIDTH // LEGEND_COLUMNS, bottom + 56 + down * LEGEND_ROW
        yield stroke(f"{left} {base - 4}h16", colour, 'stroke-width="3"')
        yield label(left + 21, base, name)


def plot(panels: dict[str, Curves]) -> str:
    rows = math.ceil(max(map(len, panels.values())) / LEGEND_COLUMNS)
    width, height = PANEL * len(panels), TOP + HEIGHT + 48 + rows * LEGEND_ROW
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        "<title>Vector search: recall against queries a second</title>",
    ]
    for number, (title, curves) in enumerate(panels.items()):
        lines += [f'<g transform="translate({number * PANEL})">', *panel(title, curves), "</g>"]
    return "\n".join([*lines, "</svg>\n"])
