#!/usr/bin/env python3
"""Draws the ratios in weft_bench's JSON as an SVG chart: a row a case, a panel a figure."""

import argparse
import json
import math
import sys
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
FIGURES = ("first", "cold", "symbolic", "reuse", "workspace", "plan")
LABEL_WIDTH = 170
PANEL_WIDTH = 300
PANEL_GAP = 36
ROW_HEIGHT = 17
TOP = 100
MOST_TICKS = 8


@dataclass(frozen=True)
class Row:
    label: str
    is_mean: bool
    ratios: dict[tuple[str, str], float]  # by (rival, figure)


def rows_of(run: dict[str, Any], figures: list[str]) -> list[Row]:
    """Each group's cases, then its geometric means where they cover all of those cases."""
    rows = []
    for group in dict.fromkeys(case["group"] for case in run["cases"]):
        cases = [case for case in run["cases"] if case["group"] == group]
        for case in cases:
            ratios = {
                (rival, figure): ratio
                for rival, by_figure in case["ratios"].items()
                for figure, ratio in by_figure.items()
                if figure in figures and ratio > 0
            }
            rows.append(Row(case["name"], False, ratios))
        means = {
            (rival, figure): spread["geometric_mean"]
            for rival, by_figure in run["groups"][group]["ratios"].items()
            for figure, spread in by_figure.items()
            if figure in figures and spread["cases"] == len(cases)
        }
        rows.append(Row(f"{group}: mean", True, means))
    return rows


def add(parent: ET.Element, tag: str, text: str = "", **attributes: str | float) -> ET.Element:
    element = ET.SubElement(parent, tag)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else f"{value:.1f}")
    # XML has no way to write most control characters.
    element.text = "".join(c if c.isprintable() else "?" for c in text)
    return element


def row_middle(index: int) -> float:
    return TOP + (index + 0.5) * ROW_HEIGHT


def draw_panel(
    svg: ET.Element, left: float, figure: str, rows: list[Row], colours: dict[str, str]
) -> None:
    """The axis is logarithmic and always takes in 1, where the two sides are level."""
    points = [
        (index, rival, row.ratios[rival, figure])
        for index, row in enumerate(rows)
        for rival in colours
        if (rival, figure) in row.ratios
    ]
    powers = [math.log2(ratio) for _, _, ratio in points]
    low, high = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))

    def place(power: float) -> float:
        return left + PANEL_WIDTH * (power - low) / (high - low)

    add(svg, "text", figure, x=left, y=TOP - 22, font_weight="bold")
    stride = math.ceil((high - low) / MOST_TICKS)
    for power in range(low, high + 1):
        x, colour = place(power), "#333" if power == 0 else "#ddd"
        add(svg, "line", x1=x, x2=x, y1=TOP, y2=TOP + len(rows) * ROW_HEIGHT, stroke=colour)
        if power % stride == 0:
            label = str(2**power) if power >= 0 else f"1/{2**-power}"
            add(svg, "text", label, x=x, y=TOP - 5, text_anchor="middle", fill="#555")
    for (index, rival, ratio), exponent in zip(points, powers, strict=True):
        dot = add(svg, "circle", cx=place(exponent), cy=row_middle(index), r=4, fill=colours[rival])
        add(dot, "title", f"{rows[index].label}, {rival}: {ratio:.2f}")


def draw(run: dict[str, Any], figures: list[str], rivals: list[str] | None) -> str:
    rows = rows_of(run, figures)
    present = {rival for row in rows for rival, _ in row.ratios}
    if rivals is None:
        repeats = {"best", "published-cusparse"} if "cusparse" in present else {"best"}
        rivals = sorted(present - repeats)
    if not rivals or not present.issuperset(rivals):
        raise ValueError(
            f"the rivals with these figures are: {', '.join(sorted(present)) or 'none'}"
        )
    colours = {rival: COLOURS[k % len(COLOURS)] for k, rival in enumerate(rivals)}

    width = LABEL_WIDTH + max(len(figures), 2) * (PANEL_WIDTH + PANEL_GAP)
    height = TOP + (len(rows) + 1) * ROW_HEIGHT
    svg = ET.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    svg.attrib.update({"width": str(width), "font-family": "sans-serif", "font-size": "12"})
    title = f"Each rival's figure over {run['subject']}'s: further right is better"
    add(svg, "title", title)
    add(svg, "rect", width=width, height=height, fill="white")
    add(svg, "text", title, x=10, y=20, font_size=14, font_weight="bold")
    machine, settings = run["machine"], run["settings"]
    threads = f" on {machine['host_threads']} threads" if machine["host_threads"] > 1 else ""
    where = f"{machine['processor']}, {machine['space']}{threads}"
    what = f"{settings['scalar']}, {settings['indices']} indices, size {settings['size']:g}"
    add(svg, "text", f"{where}; {what}; means are geometric", x=10, y=37, fill="#555")
    x = 14
    for rival, colour in colours.items():
        add(svg, "circle", cx=x, cy=52, r=4, fill=colour)
        add(svg, "text", rival, x=x + 9, y=56)
        x += 32 + 7 * len(rival)

    for index, row in enumerate(rows):
        y = row_middle(index)
        if row.is_mean:
            add(svg, "rect", y=y - ROW_HEIGHT / 2, width=width, height=ROW_HEIGHT, fill="#eee")
        weight = "bold" if row.is_mean else "normal"
        add(svg, "text", row.label, x=10, y=y + 4, font_weight=weight)
    for index, figure in enumerate(figures):
        draw_panel(svg, LABEL_WIDTH + index * (PANEL_WIDTH + PANEL_GAP), figure, rows, colours)
    ET.indent(svg, "")
    return ET.tostring(svg, encoding="unicode") + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="from weft_bench --json")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the SVG file to write")
    parser.add_argument("--figures", nargs="+", choices=FIGURES, default=["first", "reuse"])
    parser.add_argument("--rivals", nargs="+", help="contestants, best or field; all by default")
    arguments = parser.parse_args()
    try:
        chart = draw(json.loads(arguments.json.read_bytes()), arguments.figures, arguments.rivals)
        arguments.output.write_text(chart, encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    except ValueError as error:
        sys.exit(f"{arguments.json}: {error}")
    except (KeyError, TypeError):
        sys.exit(f"{arguments.json}: not a file from weft_bench --json")


if __name__ == "__main__":
    main()
