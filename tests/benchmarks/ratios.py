"""Times each row in pairs of runs, and prints the median ratio."""

import statistics
import traceback


def report_ratios(rows, servers, pairs, seconds):
    """Whether every row met its target."""
    print("| Work | Rounds a second | Baseline's | Median ratio | Range | Target |\n" + "|---" * 6 + "|")
    met = []
    for row in rows:
        try:
            met.append(_report(row, _measure(row, servers, pairs, seconds)))
        except Exception:  # The other rows are still worth the quiet machine that a run needs.
            traceback.print_exc()
            print(f"| {row.name} | | | | | FAILED TO RUN |", flush=True)
            met.append(False)
    return all(met)


def _measure(row, servers, pairs, seconds):
    ours, baseline = (prepare(seconds) for prepare in row.drivers(servers))
    # Each goes first in turn, so that a machine that is speeding up favours neither.
    count = min(pairs, row.most_pairs or pairs)
    return [(ours(), baseline()) if number % 2 else (baseline(), ours())[::-1] for number in range(count)]


def _report(row, pairs):
    ratios = [ours * row.bets_ratio / theirs for ours, theirs in pairs]
    ratio = statistics.median(ratios)
    met = row.target is None or ratio >= row.target
    cells = [
        row.name,
        *(f"{rate:,.{int(rate < 100)}f}" for rate in map(statistics.median, zip(*pairs, strict=True))),
        f"{ratio:.2f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        "none" if row.target is None else f"{row.target:.3g}{'' if met else ' MISSED'}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return met
