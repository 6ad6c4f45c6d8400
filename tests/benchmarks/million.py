"""`audit` and `report` on a million rounds: their time must grow in step, and their memory stay bounded."""

# Ten times the rounds may take ten times as long, and a tenth more for noise.
MOST_TIMES = 11
MOST_MIB = 300


def check_million(servers):
    print("\n| Command | Rounds a second, of 100,000 | Of a million | Times as long | Peak memory | Target |")
    print("|---" * 6 + "|")
    return all([_check(servers, "audit"), _check(servers, "report")])


def _check(servers, command):
    short, long = (servers.read_log(servers.our_program, command, rounds) for rounds in (10**5, 10**6))
    times = 10 * short.rounds_per_second / long.rounds_per_second
    met = times <= MOST_TIMES and long.peak_mib < MOST_MIB
    print(
        f"| `{command}` | {short.rounds_per_second:,.0f} | {long.rounds_per_second:,.0f} | {times:.1f} "
        f"| {long.peak_mib:.0f} MiB | {MOST_TIMES} times, {MOST_MIB} MiB{'' if met else ' MISSED'} |",
        flush=True,
    )
    return met
