"""Checks seeded draws: that their nonces are used in turn, and that revealed seeds give their results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from croupier.books.database import Books, Location, name_of
from croupier.books.findings import THIS_RUN, Findings
from croupier.books.records import select_records
from croupier.game.table.draw import check_seeds, commitment_to, draw_spin_and_boosts, seeded_words
from croupier.messages.errors import or_refusal
from croupier.messages.requests import Seeds
from croupier.round_log.reader import FILE_ERRORS, cause_of, text_lines

_REAL = "nonces join records on records.id = record and not is_test"
# A new nonce can also close the gap before the next one.
_TOUCHED = f"""
    with new as (select commitment, client_seed, nonce from {_REAL} where record in new_records)
    select * from new union select commitment, client_seed, (
        select nonce from {_REAL} where commitment = new.commitment and client_seed = new.client_seed
        and nonce > new.nonce order by nonce limit 1
    ) from new
"""
_USES = f"""
    select record, round_id from {_REAL} where commitment = ? and client_seed = ? and nonce = ?
    order by time, round_id
"""
_NONCE_BEFORE = f"""
    select nonce from {_REAL} where commitment = ? and client_seed = ? and nonce < ?
    order by nonce desc limit 1
"""
# A round id has one note, and each record with no round id has its own.
_UNVERIFIED = """
    select min(id), round_id, is_draw from records
    where has_pocket and not is_test and iif(
        is_draw,
        id not in verified_draws,
        round_id is null
        or round_id not in (select round_id from records where is_draw and round_id is not null)
    )
    group by coalesce(round_id, id)
"""


def check_nonces(books: Books, findings: Findings) -> None:
    """Checks the nonce of each draw in the table `new_records`."""
    for commitment, client_seed, nonce in books.execute(_TOUCHED):
        if nonce is None:
            continue
        subject, key = f"nonce {nonce} {commitment} {client_seed}", (commitment, client_seed, nonce)
        findings.clear(subject)
        uses = books.execute(_USES, *key).fetchall()
        lines_by_round: dict[str, int] = {}
        for line, round_id in uses:
            if round_id:
                lines_by_round.setdefault(round_id, line)
            else:
                message = "This seeded draw has no round id, so nothing shows that its result was used."
                findings.add(subject, "draw_unsettled", message, line)
        rounds = list(lines_by_round.items())
        for round_id, line in rounds[1:]:
            message = (
                f"This draw has the seeds and the nonce, {nonce}, of round {rounds[0][0]!r} at "
                f"{books.location(rounds[0][1])}. Whoever saw one result knew the other."
            )
            findings.add(subject, "nonce_reused", message, line, identity=key, round_id=round_id)
        # A series may start at 0 or at 1.
        first, last = (books.value(_NONCE_BEFORE, *key) or 0) + 1, nonce - 1
        if first <= last:
            nonces = f"nonce {first}" if first == last else f"nonces {first} to {last}"
            message = (
                f"No draw here has the {nonces}, before this one's, for the commitment {commitment} "
                f"and the client seed {client_seed!r}."
            )
            findings.add(subject, "nonce_skipped", message, uses[0][0], round_id=uses[0][1])


def verify_draws(books: Books, findings: Findings, seed_files: Sequence[Path]) -> int:
    """Draws again from revealed seeds, and returns the number of draws that they verify.

    No seed is kept or echoed, since a file may hold by mistake one that is still secret.
    """
    books.execute("create temp table verified_draws (id integer primary key)")
    books.execute("create temp table commitments (commitment text primary key)")
    for path in seed_files:
        try:
            _verify_file(books, findings, path)
        except FILE_ERRORS as error:
            findings.add(THIS_RUN, "unreadable", cause_of(error), Location(name_of(path)), identity="seeds")
    for line, round_id, is_draw in books.execute(_UNVERIFIED):
        message = "None of the seeds verifies this draw."
        if not is_draw:
            message = "This settlement's pocket rests on no logged draw, so no seed verifies it."
        findings.add(THIS_RUN, "unverified", message, line, round_id=round_id)
    return int(books.value("select count(*) from verified_draws"))


def _verify_file(books: Books, findings: Findings, path: Path) -> None:
    has_a_seed = has_other_lines = False
    for number, line in text_lines(path, books.show_progress):
        seeds, location = (
            Seeds(line.decode(errors="replace").strip(), nonce=0),
            Location(name_of(path), number),
        )
        if not seeds.server_seed:
            continue
        if refusal := or_refusal(check_seeds, seeds):
            has_other_lines = True
            message = f"This line is no seed, so it matches no draw. {refusal.violations[0].message}"
            findings.add(THIS_RUN, "seed_unused", message, location)
            continue
        has_a_seed, commitment = True, commitment_to(seeds)
        is_new = books.execute("insert or ignore into commitments values (?)", commitment).rowcount
        if is_new and not _verify_seed(books, findings, seeds.server_seed, commitment):
            message = f"No draw here was made with this seed, whose commitment is {commitment}."
            findings.add(THIS_RUN, "seed_unused", message, location)
    if has_other_lines and not has_a_seed:
        message = "This file holds no seed. Put one server seed on each line, in UTF-8, and nothing else."
        findings.add(THIS_RUN, "unreadable", message, Location(name_of(path)), identity="seeds")


def _verify_seed(books: Books, findings: Findings, seed: str, commitment: str) -> bool:
    """Returns whether any draw was made with the seed. A draw that differs stays a problem of later runs."""
    subject, is_used = f"seed {commitment}", False
    findings.clear(subject)
    for record in select_records(
        books, "join nonces on record = records.id where commitment = ?", commitment
    ):
        is_used, (request, answer) = True, record.draw
        assert request.seeds
        words = seeded_words(Seeds(seed, request.seeds.client_seed, request.seeds.nonce))
        spin, boosts = draw_spin_and_boosts(record.table, words)
        if (spin.text, boosts) == (answer.spin, answer.boosts):
            books.insert("verified_draws", [(record.id,)])
        else:
            given, found = _result(spin.text, boosts), _result(answer.spin, answer.boosts)
            message = f"The revealed seed gives {given}, and the log has {found}."
            findings.add(
                subject,
                "draw_differs",
                message,
                record.id,
                identity=record.fingerprint,
                round_id=record.round_id,
            )
    return is_used


def _result(spin: str, boosts: Mapping[str, str]) -> str:
    listed = ", ".join(f"{pocket} at {odds}" for pocket, odds in sorted(boosts.items()))
    return f"{spin} with the boosts {listed}" if boosts else spin
