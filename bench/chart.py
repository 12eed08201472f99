"""Draws the charts of docs/performance.md from the CSV of bench/run, and prints its table."""

import argparse
import csv
import math
from pathlib import Path

import matplotlib.pyplot as plt

#: Two timings of one kernel differ by about 1%, so results within 3% count as a tie.
TIE = 1.03
SWEEP = "sweep/"


def speedup(row: dict[str, str]) -> float:
    return float(row["peer_us"]) / float(row["ours_us"])


def share(row: dict[str, str]) -> float:
    return float(row["floor_us"]) / float(row["ours_us"])


def table(rows: list[dict[str, str]]) -> str:
    lines = [
        "| case | warpline, µs | fastest peer | peer, µs | times the peer | of the floor |",
        "| --- | --: | --- | --: | --: | --: |",
    ]
    for row in rows:
        ours = float(row["ours_us"])
        floor = f"{share(row):.0%}" if row["floor_us"] else ""
        peer = f"{row['peer']} | {float(row['peer_us']):,.1f}"
        lines.append(f"| {row['case']} | {ours:,.1f} | {peer} | {speedup(row):.2f} | {floor} |")
    return "\n".join(lines)


def draw_bars(rows: list[dict[str, str]], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(8, 0.24 * len(rows) + 0.9), layout="constrained")
    ratios = [speedup(row) for row in rows]
    colours = ["#2a6fb0" if ratio > TIE else "#c8452c" if ratio < 1 / TIE else "#8a8f98" for ratio in ratios]
    axes.barh([row["case"] for row in rows], [ratio - 1 for ratio in ratios], left=1, color=colours)
    for index, (row, ratio) in enumerate(zip(rows, ratios, strict=True)):
        axes.text(max(ratio, 1) * 1.04, index, f"{ratio:.2f}  {row['peer']}", va="center")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlim=(min(*ratios, 1) / 1.2, max(ratios) * 6), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("warpline's speed as a multiple of the fastest peer's")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def draw_sweep(cells: list[dict[str, str]], path: Path) -> None:
    """A panel for each type, with a line for each operation and a column for each shape."""
    shares = {tuple(cell["case"].split("/")[1:]): share(cell) for cell in cells}
    operations, types, shapes = (list(dict.fromkeys(axis)) for axis in zip(*shares, strict=True))
    lines = -(-len(types) // 2)
    figure = plt.figure(figsize=(9, lines * (0.23 * len(operations) + 1) + 0.4), layout="constrained")
    for panel, element in enumerate(types):
        axes = figure.add_subplot(lines, 2, panel + 1)
        grid = [[shares.get((name, element, shape), math.nan) for shape in shapes] for name in operations]
        axes.pcolormesh(grid, cmap="RdYlBu", vmin=0, vmax=1, edgecolors="white", linewidth=1)
        for y, line in enumerate(grid):
            for x, value in enumerate(line):
                if not math.isnan(value):
                    ink = "black" if 0.2 < value < 0.85 else "white"
                    axes.text(x + 0.5, y + 0.5, f"{value:.0%}", ha="center", va="center", color=ink)
        axes.set_xticks([x + 0.5 for x in range(len(shapes))], shapes, rotation=35, ha="right")
        labels = operations if panel % 2 == 0 else [""] * len(operations)
        axes.set_yticks([y + 0.5 for y in range(len(operations))], labels)
        axes.set_title(element, fontweight="bold")
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    figure.suptitle("warpline's speed as a share of the floor, by operation and by the rows' lengths")
    figure.savefig(path, metadata={"Date": None})


def sweep_line(cells: list[dict[str, str]]) -> str:
    ranked = sorted(cells, key=share)
    median, worst = ranked[(len(ranked) - 1) // 2], ranked[0]
    return f"{len(cells)} cells: median {share(median):.0%}, worst {share(worst):.0%} ({worst['case']})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path, help="the .svg or .png to write")
    parser.add_argument("heat_map", type=Path, nargs="?", help="the sweep's [default: sweep.svg beside it]")
    args = parser.parse_args()
    with args.results.open(newline="") as file:
        rows = list(csv.DictReader(file))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "warpline", "font.size": 9})
    if cases := [row for row in rows if row["peer"]]:
        draw_bars(cases, args.chart)
        print(table(cases))
    if cells := [row for row in rows if row["case"].startswith(SWEEP) and row["case"].count("/") == 3]:
        draw_sweep(cells, args.heat_map or args.chart.with_name("sweep.svg"))
        print(f"\n{sweep_line(cells)}")


if __name__ == "__main__":
    main()
