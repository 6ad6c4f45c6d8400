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
from croupier.round_log.lines import Header, RulesLine, SettlementLine
from croupier.round_log.reader import (
    CUT_SHORT,
    FILE_ERRORS,
    CutShort,
    Garbled,
    Parsed,
    cause_of,
    is_round_log,
    joined_files,
    log_files,
    numbered_lines,
    why_no_log,
)
from croupier.round_log.rulebook import DAMAGE, Rulebook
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
        """The chain is not checked, since a log may have had its players' ids changed for a test."""

        def refuse(file: Path, cause: str) -> None:
            raise ValueError(f"{file}: {cause}")

        for file in log_files([path], refuse, lambda file, cause: self.warnings.append(f"{file}: {cause}")):
            try:
                for (number, text, header), lines in joined_files(numbered_lines(file)):
                    if isinstance(header, Header) and not why_no_log(text, header):
                        yield from self._settlements_in(file, Rulebook(header.format), lines)
                    elif not (isinstance(header, CutShort) and header.may_be_header):
                        raise ValueError(f"{file}:{number}: {why_no_log(text, header)}")
            except FILE_ERRORS as error:
                refuse(file, cause_of(error))

    def _settlements_in(
        self, file: Path, rulebook: Rulebook, lines: Iterator[Parsed]
    ) -> Iterator[tuple[str, Request, LoggedAnswer]]:
        for number, _, line in lines:
            location = f"{file}:{number}"
            try:
                if isinstance(line, Garbled):
                    raise ValueError(line.cause)
                if isinstance(line, CutShort):
                    self.warnings.append(f"{location}: {CUT_SHORT}")
                elif isinstance(line, RulesLine):
                    rulebook.learn(bytes(line.table))
                elif isinstance(line, SettlementLine):
                    request = json.decode(line.request, type=SettleSpinRequest)
                    yield location, request, _answer_now(request, rulebook, line.answer)
            except DAMAGE as error:
                raise ValueError(f"{location}: This line is not a record: {error}") from None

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
        return replace(request, round_id=None, revision=None, tags=tags)


def _answer_now(request: SettleSpinRequest, rulebook: Rulebook, logged: Raw) -> LoggedAnswer:
    """The logged answer, unless an older server settled what would now be refused under the same rules."""
    try:
        table = rulebook.rules_for(request.table).find(request.table)
        if not request.table.allow_player_edge and _favoured_spots(table):
            raise refusal("table", "PLAYER_EDGE", "This table favours a player who surrenders a prisoner.")
        check_new_round(read_round(table, request))
    except RefusedError as error:
        return RoundError(error.violations)
    return json.decode(logged, type=SettleSpinResponse)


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
