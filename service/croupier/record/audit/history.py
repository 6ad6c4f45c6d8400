"""Replays a history, and hands each record to the checks that judge it as a whole."""

from collections.abc import Sequence
from pathlib import Path

from croupier.record.audit.bets import CarriedBets, NewBets
from croupier.record.audit.checkpoints import Checkpoints
from croupier.record.audit.draws import Draws
from croupier.record.audit.seeds import RevealedSeeds
from croupier.record.audit.tables import RoundTables
from croupier.record.reader import reading
from croupier.record.reading.progress import OnProgress, ignore
from croupier.record.reading.writers import check_succession, note_open_edges, note_unchained
from croupier.record.replay import ReplayedDraw, Replayer, Verdict, is_test_round
from croupier.record.retries import Retries


def audit(
    paths: Sequence[Path],
    checkpoint_files: Sequence[Path] = (),
    seed_files: Sequence[Path] = (),
    on_progress: OnProgress = ignore,
) -> Verdict:
    with reading(paths, on_progress) as reader:
        # Checkpoints are read first, so that none names a line that a live log gained after it was read.
        checkpoints = Checkpoints(reader, checkpoint_files) if checkpoint_files else None
        seeds = RevealedSeeds(reader, seed_files) if seed_files else None
        replayer, retries = Replayer(reader), Retries(reader.scratch)
        tables, draws = RoundTables(reader), Draws(reader)
        new_bets, carried_bets = NewBets(reader), CarriedBets(reader)

        for each in replayer.records():
            if not isinstance(each, ReplayedDraw):
                retries.add(each.entry, each.request, each.spin, each.answer.payout_table, each.table.digest)
            elif seeds:
                seeds.add(each)
            if is_test_round(each.request):
                continue
            tables.add(each)
            draws.add(each)
            if not isinstance(each, ReplayedDraw):
                new_bets.add(each)
                carried_bets.add(each)

        counts = {**replayer.counts, "retries": retries.find()}
        check_succession(reader.files, reader.findings)
        note_open_edges(reader.files, reader.findings)
        note_unchained(reader.files, reader.findings)
        counts["anchored"] = checkpoints.check() if checkpoints else 0
        for check in tables, new_bets, draws, carried_bets:
            check.check()
        counts["draws_verified"] = seeds.check() if seeds else 0
    return Verdict(counts, reader.findings)
