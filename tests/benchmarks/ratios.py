"""Times each row in pairs of runs, and prints the median ratio."""

import statistics


def report_ratios(rows, servers, pairs, seconds):
    """Whether every row met its target."""
    print("| Work | Rounds a second | Baseline's | Median ratio | Range | Target |\n" + "|---" * 6 + "|")
    met = [_report(row, _measure(row, servers, pairs, seconds)) for row in rows]
    return all(met)


def _measure(row, servers, pairs, seconds):
    ours, baseline = (prepare(seconds) for prepare in row.drivers(servers))
    return [(ours(), baseline()) for _ in range(pairs)]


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
