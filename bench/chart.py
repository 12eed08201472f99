"""Draws the chart of docs/performance.md from the CSV of bench/run, and prints its table."""

import argparse
import csv
from pathlib import Path

import matplotlib.pyplot as plt

#: Two timings of one kernel differ by about 1%, so results within 3% count as a tie.
TIE = 1.03


def speedup(row: dict[str, str]) -> float:
    return float(row["peer_us"]) / float(row["ours_us"])


def table(rows: list[dict[str, str]]) -> str:
    lines = [
        "| case | warpline, µs | fastest peer | peer, µs | times the peer | of the floor |",
        "| --- | --: | --- | --: | --: | --: |",
    ]
    for row in rows:
        ours = float(row["ours_us"])
        floor = f"{float(row['floor_us']) / ours:.0%}" if row["floor_us"] else ""
        peer = f"{row['peer']} | {float(row['peer_us']):,.1f}"
        lines.append(f"| {row['case']} | {ours:,.1f} | {peer} | {speedup(row):.2f} | {floor} |")
    return "\n".join(lines)


def draw(rows: list[dict[str, str]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "warpline", "font.size": 9})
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path, help="the .svg or .png to write")
    args = parser.parse_args()
    with args.results.open(newline="") as file:
        rows = list(csv.DictReader(file))
    draw(rows, args.chart)
    print(table(rows))


if __name__ == "__main__":
    main()
