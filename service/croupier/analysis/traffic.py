"""An operator's own rounds for `croupier load --from`, each with its right answer."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import DecodeError, Raw, json
from msgspec.structs import replace

from croupier.engine import Engine
from croupier.game.round.settle import check_new_round, read_round
from croupier.game.table.edge import spots_favouring_the_player
from croupier.messages import json_codec
from croupier.messages.answers import RoundError, SettleSpinResponse
from croupier.messages.errors import RefusedError, refusal
from croupier.messages.requests import SettleBatchRequest, SettleSpinRequest, ValidateBetsRequest
from croupier.messages.sizes import MAX_TAGS
from croupier.messages.vocabulary import TEST_CURRENCY
from croupier.record.findings import LogError
from croupier.record.reader import DAMAGE, StoredRecord, is_round_log, reading
from croupier.round_log.lines import SettlementLine
from croupier_client.load.plan import Plan
from croupier_client.load.script import Round

MOST_BETS = 1_000_000
# A round takes about as much memory as this many bets, however few it has.
_LEAST_WEIGHT = 10
_OTHER_RULES = ("UNKNOWN_RULE_SET", "UNKNOWN_PAYOUT_TABLE", "RULES_CHANGED")

Request = SettleSpinRequest | ValidateBetsRequest
LoggedAnswer = SettleSpinResponse | RoundError

# A log has many rounds at each table, and its edges take longer to work out than a round to read.
_favoured_spots = lru_cache(256)(spots_favouring_the_player)


class Traffic:
    """A log has its answers. `engine` works out the others. A mistake in the input is a ValueError."""

    def __init__(self, paths: Sequence[Path], plan: Plan, engine: Engine) -> None:
        self._paths, self._is_validating, self._engine = paths, plan.call == "validate", engine
        self._lost_a_tag = 0
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[Round]:
        count, weight, refused, first_refusal = 0, 0, 0, ""
        for location, request, logged in self._requests():
            if weight >= MOST_BETS:
                self.warnings.append(f"Only the first {count:,} rounds were read, to bound the memory used.")
                break
            round_ = self._round(location, request, logged)
            count, weight = count + 1, weight + max(round_.bets, _LEAST_WEIGHT)
            if isinstance(round_.answer, RoundError):
                refused += 1
                first_refusal = first_refusal or f"{location}: {round_.answer.violations[0]}"
            yield round_
        if not count:
            raise ValueError(f"There is no round in {', '.join(map(str, self._paths))}.")
        if refused == count:
            raise ValueError(f"Every round would be refused. The first is {first_refusal}")
        if refused:
            self.warnings.append(
                f"For {refused:,} of the {count:,} rounds the right answer is a refusal. "
                f"The first is {first_refusal}"
            )
        if self._lost_a_tag:
            self.warnings.append(
                f"In {self._lost_a_tag:,} of the {count:,} rounds, the last of {MAX_TAGS} tags was left out "
                "to make room for the currency."
            )

    def _requests(self) -> Iterator[tuple[str, Request, LoggedAnswer | None]]:
        for path in self._paths:
            if not path.is_dir() and not path.is_file():
                raise ValueError(f"{path} is not a file or a directory. Save the requests to a file first.")
            if is_round_log(path):
                yield from self._logged_settlements(path)
                continue
            with path.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    location = f"{path}:{number}"
                    yield from (
                        (location, request, None)
                        for request in _requests_in(line.removeprefix(BOM_UTF8), location)
                    )

    def _logged_settlements(self, path: Path) -> Iterator[tuple[str, Request, LoggedAnswer]]:
        """Anything unreadable is a LogError.

        A broken chain is only a warning, since a log may have had its players' ids changed for a test.
        """
        with reading([path]) as reader:
            problems = reader.findings.problems
            for entry in reader.entries():
                if problems.counts["unreadable"]:
                    break
                if isinstance(entry.record, SettlementLine):
                    try:
                        request = json.decode(entry.record.request, type=SettleSpinRequest)
                        yield f"{entry.place.file}:{entry.place.line}", request, _answer_now(request, entry)
                    except DAMAGE as error:
                        reader.add_damage(error, entry.place)
        if unreadable := next((each for each in problems.listed if each.code == "unreadable"), None):
            raise LogError(unreadable)
        for listing in filter(None, (problems, reader.findings.notes)):
            more = f" `croupier replay` finds {len(listing) - 1:,} more." if len(listing) > 1 else ""
            self.warnings.append(f"{listing.listed[0]}{more}")

    def _round(self, location: str, request: Request, logged: LoggedAnswer | None) -> Round:
        if self._is_validating and isinstance(request, SettleSpinRequest):
            request = ValidateBetsRequest(request.table, request.bets, request.carried, request.window)
        try:
            if isinstance(request, SettleSpinRequest):
                request = self._as_a_test(request)
                answer = logged or self._engine.settle_spin(request)
                if isinstance(answer, RoundError):
                    return Round(request, answer)
                return Round(request, answer, answer.totals.stake, answer.totals.payout)
            if not self._is_validating:
                raise ValueError(
                    f"{location}: This request has no spin. To validate it, pass --call validate."
                )
            return Round(request, self._engine.validate_bets(request))
        except RefusedError as error:
            if (first := error.violations[0]).reason in _OTHER_RULES:
                raise ValueError(
                    f"{location}: {first} Pass the server's rule files with --rules-dir."
                ) from None
            return Round(request, RoundError(error.violations))

    def _as_a_test(self, request: SettleSpinRequest) -> SettleSpinRequest:
        """The round in the test currency, and without its id, since each sending gets a new one."""
        tags = (request.tags or {}) | {"currency": TEST_CURRENCY}
        if len(request.tags or ()) == MAX_TAGS < len(tags):
            del tags[max(tags.keys() - {"currency"})]
            self._lost_a_tag += 1
        return replace(request, round_id=None, tags=tags)


def _answer_now(request: SettleSpinRequest, entry: StoredRecord) -> LoggedAnswer:
    """The logged answer, unless an older server settled what would now be refused under the same rules."""
    try:
        table = entry.rulebook.find(request.table)
        if not request.table.allow_player_edge and _favoured_spots(table):
            raise refusal("table", "PLAYER_EDGE", "This table favours a player who surrenders a prisoner.")
        check_new_round(read_round(table, request))
    except RefusedError as error:
        return RoundError(error.violations)
    return json.decode(entry.record.answer, type=SettleSpinResponse)


def _requests_in(line: bytes, location: str) -> Sequence[Request]:
    """The body of a call to settle, to settle a batch, or to validate."""
    if not line.strip():
        return []
    try:
        fields = json.decode(line, type=dict[str, Raw])
        if "rounds" not in fields:
            shape: type[Request] = SettleSpinRequest if "spin" in fields else ValidateBetsRequest
            return [json_codec.decode(line, shape)]
        rounds = json_codec.decode(line, SettleBatchRequest).rounds
        if malformed := next((each for each in rounds if isinstance(each, RefusedError)), None):
            raise malformed
        return rounds
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"{location}: Each line must be one whole request, in JSON ({error}).") from None
    except RefusedError as error:
        raise ValueError(f"{location}: {error.violations[0]}") from None
