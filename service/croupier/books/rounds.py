"""Judges all the records of one round id together: retries, corrections, spins, tables and bets."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from croupier.books.database import LINES_IN_A_FILE, Books
from croupier.books.findings import Code, Condition, Findings, counted
from croupier.books.records import StoredRecord, is_same_currency, select_records
from croupier.game.round.settle import read_round
from croupier.game.table.payouts import odds_text
from croupier.messages.errors import RefusedError, or_refusal
from croupier.messages.vocabulary import VOID

# A round with one plain settlement has nothing to compare, and most rounds are such.
_FIND_ROUNDS = """
    create temp table touched_rounds as
    select round_id from records where round_id in (select round_id from records where id in new_records)
    group by round_id having count(*) > 1 or max(is_draw) or max(revision)
"""
_IN_ORDER = f"""
    join files on files.id = records.id / {LINES_IN_A_FILE} where round_id in touched_rounds
    order by round_id, time, writer, number, header_hash, records.id
"""

_NewBet = tuple[str, str, str, int, bool]
"""A player, an id, a canonical position, a stake, and whether the chip is free."""


def check_rounds(books: Books, findings: Findings) -> None:
    """Checks each round that has a record in the table `new_records`."""
    books.execute(_FIND_ROUNDS)
    for round_id, group in groupby(select_records(books, _IN_ORDER), lambda record: record.round_id):
        records = list(group)
        for is_test in (False, True):
            _mark_retries_and_corrections(
                books, [r for r in records if r.is_test == is_test and not r.is_draw]
            )
        history = [each for each in records if each.rules and not (each.is_test or each.is_retry)]
        findings.clear(f"round {round_id}")
        if history:
            _Round(books, findings, history).check()


def _mark_retries_and_corrections(books: Books, settlements: list[StoredRecord]) -> None:
    """The settlements are in the order of their times."""
    if len(settlements) < 2:
        return
    first_times: dict[int, int] = {}
    for each in settlements:
        first_times.setdefault(each.revision, each.time)
    seen: set[str] = set()
    # Of equal settlements, one that can be replayed counts, since the checks of history need it.
    for each in sorted(settlements, key=lambda each: not each.rules):
        fingerprints = {each.fingerprint, each.literal_fingerprint}
        is_retry = not seen.isdisjoint(fingerprints)
        seen |= fingerprints
        corrected_at = min(
            (time for revision, time in first_times.items() if revision > each.revision), default=None
        )
        taken_back_at = None if corrected_at is None or is_retry else max(corrected_at, each.time)
        if (is_retry, taken_back_at) != (each.is_retry, each.taken_back_at):
            each.is_retry, each.taken_back_at = is_retry, taken_back_at
            update = "update records set is_retry = ?, taken_back_at = ? where id = ?"
            books.execute(update, is_retry, taken_back_at, each.id)


class _Round:
    """The records of one round id, in the order of their times. Retries and tests are left out."""

    def __init__(self, books: Books, findings: Findings, records: list[StoredRecord]) -> None:
        self._books, self._findings = books, findings
        self._draws = [each for each in records if each.is_draw]
        self._settlements = [each for each in records if not each.is_draw]
        self._latest = [each for each in self._settlements if each.taken_back_at is None]

    def check(self) -> None:
        self._check_spins()
        self._check_tables()
        if len(self._latest) > 1:
            self._check_settled_once()
        if self._draws:
            self._check_draw_is_settled()
        if self._latest and self._latest[0].revision:
            self._check_correction()

    def _check_spins(self) -> None:
        """Each record must agree with the first draw or, if there is none, the first settlement."""
        draws = sorted(self._draws, key=lambda draw: draw.table.payouts.boost_plan is None)
        spun = [each for each in draws + self._latest if each.has_pocket]
        for each in spun[1:]:
            first = spun[0]
            # Where there is no plan, the caller chooses the boosts.
            has_drawn_boosts = first.is_draw and first.table.payouts.boost_plan
            if each.spin.key != first.spin.key:
                words = f"has the pocket {each.spin.text}, and {self._other(first)} has {first.spin.text}"
            elif has_drawn_boosts and _boosts_of(each) != _boosts_of(first):
                words = f"has the boosts {_boosts_of(each)}, and {self._other(first)} has {_boosts_of(first)}"
            else:
                continue
            self._add("spin_differs", f"This {each.kind} {words}.", each, first)

    def _check_tables(self) -> None:
        records = self._draws + self._latest
        for each in records[1:]:
            plan = None if each.is_draw else each.table.payouts.boost_plan
            if each.table.spins.identity != records[0].table.spins.identity:
                words = f"This wheel has other pockets, segments or balls than {self._other(records[0])}."
                self._add("table_differs", words, each, records[0])
            elif plan and (
                draw := next((d for d in self._draws if d.table.payouts.boost_plan != plan), None)
            ):
                words = f"This settlement's table has a boost plan that was not used for {self._other(draw)}."
                self._add("table_differs", words, each, draw)

    def _check_settled_once(self) -> None:
        settled_by: defaultdict[object, list[StoredRecord]] = defaultdict(list)
        for each in self._latest:
            # A bet is known by its id or, if it has none, by its position and stake.
            keys = {(bet[:2] if bet[1] else bet[:4]): bet for bet in _new_bets(each)}
            repeats = [
                (bet, earlier)
                for key, bet in keys.items()
                if (
                    earlier := [
                        other for other in settled_by[key] if is_same_currency(other.currency, each.currency)
                    ]
                )
            ]
            for key in keys:
                settled_by[key].append(each)
            if not repeats:
                continue
            (player, bet_id, position, stake, _), earlier = repeats[0]
            name = f"bet {bet_id!r}" if bet_id else f"bet of {stake} on {position}"
            message = (
                f"The {name} of player {player!r} was settled {len(earlier) + 1} times: with the spin "
                f"{earlier[0].spin.text} at {self._books.location(earlier[0].id)}, and with the spin "
                f"{each.spin.text} here. The requests differ, so this is no retry."
            )
            if len(repeats) > 1:
                message += f" This request repeats {counted(len(repeats), 'bet')}."
            self._add("settled_twice", message, each, earlier[0], player=player)

    def _check_draw_is_settled(self) -> None:
        voids = [each for each in self._latest if each.spin.text == VOID and each.request.bets]
        if voids:
            self._add(
                "draw_unsettled",
                "This settlement voids new bets, in a round whose result was drawn.",
                voids[0],
            )
        elif not any(each.has_pocket for each in self._latest):
            message = "This draw was never settled: no settlement of its round id has a pocket."
            self._add("draw_unsettled", message, self._draws[0])

    def _check_correction(self) -> None:
        latest, original = self._latest, [each for each in self._settlements if not each.revision]
        first, revision = latest[0], latest[0].revision
        spins = " and ".join(dict.fromkeys(each.spin.text for each in latest))
        if not original:
            message = f"Revision {revision} corrects this round to {spins}, and its revision 0 is not here."
            self._add("corrected", message, first, shown_if="partial")
            self._add("correction_differs", message, first, *latest, shown_if="whole")
            return
        old_spins = " and ".join(dict.fromkeys(each.spin.text for each in original))
        changes = _payouts_of(latest)
        changes.subtract(_payouts_of(original))
        change = ", ".join(f"{amount:+} {currency}".strip() for currency, amount in sorted(changes.items()))
        message = f"Revision {revision} corrects the spin {old_spins} to {spins}, and the payout by {change}."
        self._add("corrected", message, first)

        before, after = _currencies_by_bet(original), _currencies_by_bet(latest)
        dropped, added = list(_unmatched(before, after)), list(_unmatched(after, before))
        if dropped or added:
            player, _, position, stake, _ = (dropped or added)[0]
            message = (
                f"Revision {revision} leaves out {counted(len(dropped), 'bet')} of revision 0, and adds "
                f"{len(added):,}. The first is {stake} on {position} of player {player!r}."
            )
            self._add("correction_differs", message, first, *original, *latest, player=player)

    def _other(self, record: StoredRecord) -> str:
        return f"the {record.kind} at {self._books.location(record.id)}"

    def _add(
        self,
        code: Code,
        message: str,
        record: StoredRecord,
        *others: StoredRecord,
        player: str | None = None,
        shown_if: Condition | None = None,
    ) -> None:
        self._findings.add(
            f"round {record.round_id}",
            code,
            message,
            record.id,
            identity=sorted({each.fingerprint for each in (record, *others)}) if others else None,
            round_id=record.round_id,
            player=player,
            time=record.time,
            shown_if=shown_if,
        )


def _new_bets(settlement: StoredRecord) -> list[_NewBet]:
    placement = read_round(settlement.table, settlement.request).placement
    return [
        (bet.player or "", bet.id or "", place.position, bet.stake, bool(bet.free))
        for bet, place in zip(placement.bets, placement.places, strict=True)
    ]


def _currencies_by_bet(settlements: list[StoredRecord]) -> dict[tuple[_NewBet, int], set[str]]:
    """Equal bets in one request are told apart by a count. Equal bets in two requests are one bet."""
    currencies: dict[tuple[_NewBet, int], set[str]] = {}
    for each in settlements:
        for bet, times in Counter(_new_bets(each)).items():
            for count in range(times):
                currencies.setdefault((bet, count), set()).add(each.currency)
    return currencies


def _unmatched(
    bets: dict[tuple[_NewBet, int], set[str]], others: dict[tuple[_NewBet, int], set[str]]
) -> Iterator[_NewBet]:
    for key, currencies in bets.items():
        for currency in currencies:
            if not any(is_same_currency(currency, other) for other in others.get(key, ())):
                yield key[0]


def _payouts_of(settlements: list[StoredRecord]) -> Counter[str]:
    payouts = Counter[str]()
    for each in settlements:
        payouts[each.currency] += (each.logged_answer() or each.settled().answer).totals.payout
    return payouts


def _boosts_of(record: StoredRecord) -> str:
    """The same text for any way to write the same boosts. Those that the table refuses stay as they are."""
    boosts = record.draw[1].boosts if record.is_draw else record.request.boosts
    odds = or_refusal(record.table.boosts.read, boosts) if boosts else {}
    texts = boosts if isinstance(odds, RefusedError) else {pocket: odds_text(odds[pocket]) for pocket in odds}
    return ", ".join(f"{pocket} at {text}" for pocket, text in sorted((texts or {}).items())) or "none"
