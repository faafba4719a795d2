"""Reports what `paddle_like_bench --benchmark_out=FILE` wrote.

By default the files' rows replace the stored ones in tools/bench/runs/, and the tables and the
charts in docs/ are made anew, which needs matplotlib. Without files, the stored runs are used.
"""

import argparse
from pathlib import Path

import backends
import chart
import pages
import runs
from rows import rows_of
from runs import Refusal, Run


def require_whole(part: str, old: Run, new: Run) -> None:
    """A table never mixes two runs, so a new one must have all that the old one had."""
    if absent := [name for name in old.rows if name not in new.rows]:
        raise Refusal(
            f"the run lacks {absent[0]} ({len(absent)} rows in all); to drop a row for good, "
            f"delete its line from {runs.FOLDER / part}.json"
        )
    had_peer = {row.name for row in rows_of(part, old) if row.peer}
    for row in rows_of(part, new):
        if row.name in had_peer and not row.peer:
            raise Refusal(f"{row.name} lacks its peer; add it with one of the time_*.py scripts")


def publish(paths: list[Path]) -> None:
    stored, fresh = runs.load(), runs.read_parts(paths)
    for part, run in fresh.items():
        require_whole(part, stored[part], run)
    stored |= fresh
    texts = pages.generate(stored)
    chart.draw([row for part in chart.PARTS for row in rows_of(part, stored[part])])
    chart.draw_backends(backends.load())
    for part, run in fresh.items():
        runs.save(part, run)
    for path, text in texts.items():
        path.write_text(text)


def compare(before_path: Path, after_path: Path, percent: float) -> bool:
    """Prints the rows that got slower, the worst first, and those that went. True if none did."""
    (_, before), (_, after) = runs.read_output(before_path), runs.read_output(after_path)
    growth = {name: after[name]["ms"] / before[name]["ms"] - 1 for name in before if name in after}
    slower = [name for name in growth if 100 * growth[name] > percent]
    for name in sorted(slower, key=lambda name: -growth[name]):
        old, new = before[name], after[name]
        line = f"{name:45} {old['ms']:9.4g} -> {new['ms']:9.4g} ms {growth[name]:+7.1%}"
        # A peer that slowed down as much points to the machine.
        if "peer_ms" in old and "peer_ms" in new:
            line += f", its peer {new['peer_ms'] / old['peer_ms'] - 1:+.1%}"
        print(line)
    absent = [name for name in before if name not in after]
    for name in absent:
        print(f"{name:45} is absent from {after_path}")
    print(f"{len(slower)} of {len(growth)} rows got more than {percent:g}% slower")
    return not slower and not absent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task = parser.add_mutually_exclusive_group()
    task.add_argument("files", nargs="*", type=Path, default=[], help="together, one run")
    task.add_argument(
        "--compare",
        nargs=2,
        type=Path,
        metavar=("BEFORE", "AFTER"),
        help="write nothing, but list the rows that got slower or went, and fail if there are any",
    )
    parser.add_argument(
        "--noise", type=float, default=5, metavar="PERCENT", help="what --compare lets pass (5)"
    )
    args = parser.parse_args()
    try:
        if args.compare:
            raise SystemExit(not compare(args.compare[0], args.compare[1], args.noise))
        publish(args.files)
    except Refusal as refusal:
        raise SystemExit(f"{parser.prog}: {refusal}") from None


if __name__ == "__main__":
    main()
