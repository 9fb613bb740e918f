"""A plot as an SVG file that stands alone: black on white, with real text and no style sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.sax.saxutils import escape

from arena.report.document import visible
from arena.report.plots import Mark, Plot

_COLOURS = (
    *("#2563d6", "#d9690f", "#0f8f6a", "#c2337d", "#7a4fd0"),
    *("#0b8aa8", "#9a7b00", "#cc3b33", "#5f8a1c", "#6b7484"),
)
_PARTS = ("#33507a", "#e0a526", "#8fb4e0", "#8a5a44")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")  # so that curves differ in print too
_WIDTH, _ROW, _PLANE, _TOP, _LETTER = 420, 22, 230, 36, 7
_LONGEST_LABEL = 40
_STEP = re.compile(r"([MLHVhz])([^MLHVhz]*)")


@dataclass(frozen=True)
class _Box:
    """Places percentages, which grow rightwards and downwards."""

    left: float
    top: float
    width: float
    height: float

    def x(self, percent: float) -> float:
        return round(self.left + self.width * percent / 100, 2)

    def y(self, percent: float) -> float:
        return round(self.top + self.height * percent / 100, 2)

    def path(self, path: str) -> str:
        def step(found: re.Match[str]) -> str:
            numbers = list(map(float, found[2].split()))
            scales = {"M": (self.x, self.y), "L": (self.x, self.y), "H": (self.x,), "V": (self.y,)}
            placed = [
                scale(it) for scale, it in zip(scales.get(found[1], ()), numbers, strict=False)
            ]
            placed = placed or [round(self.width * each / 100, 2) for each in numbers]
            return found[1] + " ".join(map(str, placed))

        return _STEP.sub(step, path)


def render(plot: Plot) -> str:
    labels = [_shortened(mark.label) for mark in plot.marks]
    margin = _LETTER * max(map(len, labels), default=0) + 20
    bottom: float
    if plot.y:
        box = _Box(64, _TOP, _WIDTH, _PLANE)
        width, bottom = box.x(100) + margin + 44, max(_PLANE, 18 * len(labels))
        body = _plane(plot, box, labels)
    else:
        box = _Box(margin, _TOP, _WIDTH, _ROW * len(labels))
        width, bottom = box.x(100) + 30, box.height + 18 * bool(plot.parts)
        body = _rows(plot, box, labels)
    width, height = max(width, 8 * len(plot.title) + 24), _TOP + bottom + 46
    size = f'width="{width:g}" height="{height:g}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:g} {height:g}"'
        ' font-family="Helvetica, Arial, sans-serif" font-size="12">',
        f"<title>{escape(visible(plot.title))}</title>",
        f'<rect {size} fill="white"/>',
        _text(12, 20, plot.title, 'font-size="14" font-weight="bold"'),
        *_x_axis(plot, box),
        *body,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def _x_axis(plot: Plot, box: _Box) -> Iterator[str]:
    for at, text in plot.x.labels:
        yield _line(f"M{box.x(at)} {box.top}V{box.y(100)}", "#dddddd")
        yield _text(box.x(at), box.y(100) + 16, text, 'text-anchor="middle"')
    for at, text in plot.lines:
        yield _line(f"M{box.x(at)} {box.top}V{box.y(100)}", "#555555", dashes="4 3")
        yield _text(box.x(at), box.top - 3, text, 'text-anchor="end" font-size="10"')
    yield _text(box.x(50), box.y(100) + 34, plot.x_label, 'text-anchor="middle"')


def _rows(plot: Plot, box: _Box, labels: list[str]) -> Iterator[str]:
    for index, (mark, label) in enumerate(zip(plot.marks, labels, strict=True)):
        row = _Box(box.left, box.top + _ROW * index + 2, box.width, _ROW - 4)
        yield _text(box.left - 8, row.y(50) + 4, label, 'text-anchor="end"')
        if mark.path:
            yield f'<path d="{row.path(mark.path)}" fill="{_colour(mark)}" fill-opacity="0.7"/>'
        for part, (start, length) in enumerate(mark.spans):
            colour = _PARTS[part % len(_PARTS)] if plot.parts else _colour(mark)
            span = f"M{row.x(start)} {row.y(50)}H{row.x(start + length)}"
            yield _line(span, colour, 14 if plot.kind == "bars" else 3)
        if mark.x is not None and mark.path:
            yield _line(f"M{row.x(mark.x)} {row.top}V{row.y(100)}", "black", 2)
        elif mark.x is not None:
            yield _dot(row.x(mark.x), row.y(50), mark)
    for index, name in enumerate(plot.parts):
        x, y = box.x(100 * index / len(plot.parts)), box.y(100) + 38
        yield _line(f"M{x} {y - 4}h10", _PARTS[index % len(_PARTS)], 10)
        yield _text(x + 14, y, name)


def _plane(plot: Plot, box: _Box, labels: list[str]) -> Iterator[str]:
    assert plot.y
    for at, text in plot.y.labels:
        yield _line(f"M{box.left} {box.y(100 - at)}H{box.x(100)}", "#dddddd")
        yield _text(box.left - 6, box.y(100 - at) + 4, text, 'text-anchor="end"')
    turned = f'text-anchor="middle" transform="rotate(-90 16 {box.y(50)})"'
    yield _text(16, box.y(50), plot.y_label, turned)
    for index, (mark, label) in enumerate(zip(plot.marks, labels, strict=True)):
        dashes = _DASHES[mark.series % len(_DASHES)] if plot.kind == "curves" else "none"
        if mark.band:
            yield f'<path d="{box.path(mark.band)}" fill="{_colour(mark)}" fill-opacity="0.15"/>'
        yield from (_dot(box.x(x), box.y(100 - y), mark, 2.5) for x, y, _ in mark.points)
        if plot.kind == "scatter":
            points = re.findall(r"M([\d.]+) ([\d.]+)", box.path(mark.path))
            yield from (_dot(float(x), float(y), mark, 2) for x, y in points)
        else:
            yield _line(box.path(mark.path), _colour(mark), 2, dashes)
        if mark.x is not None and mark.y is not None:
            yield _dot(box.x(mark.x), box.y(100 - mark.y), mark)
        x, y = box.x(100) + 18, box.top + 8 + 18 * index
        yield _line(f"M{x} {y}h20", _colour(mark), 2, dashes)
        yield _text(x + 26, y + 4, label)


def _colour(mark: Mark) -> str:
    return _COLOURS[mark.series % len(_COLOURS)]


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def _line(path: str, colour: str, width: float = 1, dashes: str = "none") -> str:
    stroke = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return f'<path d="{path}" fill="none" {stroke}/>'


def _dot(x: float, y: float, mark: Mark, radius: float = 4.5) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{_colour(mark)}"/>'


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(visible(text))}</text>' if text else ""
