"""Settling in process, with no server."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec

from croupier.game.errors import or_refusal, refusal
from croupier.game.messages import answers, requests
from croupier.game.messages.shapes import as_plain, read_as
from croupier.game.table.catalog import Catalog, load_catalog
from croupier.house import House

RequestT = TypeVar("RequestT")


class Engine:
    """Answers as the doors do, and raises RefusedError where they refuse. Safe to share between threads."""

    def __init__(self, catalog: Catalog | None = None) -> None:
        """With no catalog, it has the built-in rule sets and payout tables."""
        self.catalog = catalog or load_catalog()
        self._house = House(self.catalog)

    def warm_up(self) -> None:
        """Compile each rule set's usual table now, and not at its first round."""
        self._house.warm_up()

    def validate_bets(self, request: requests.ValidateBetsRequest) -> answers.ValidateBetsResponse:
        return self._house.validate_bets(_checked(request, requests.ValidateBetsRequest))

    def settle_spin(self, request: requests.SettleSpinRequest) -> answers.SettleSpinResponse:
        return self._house.settle_spin(_checked(request, requests.SettleSpinRequest))

    def settle_streamed(self, request: requests.SettleSpinRequest) -> answers.RoundResult:
        """As `settle_spin`, but a refusal is returned in `error` and not raised."""
        round_ = or_refusal(_checked, request, requests.SettleSpinRequest)
        return self._house.settle_stream(requests.SettleStreamRequest(round_))

    def settle_batch(self, rounds: Iterable[requests.SettleSpinRequest]) -> answers.SettleBatchResponse:
        checked = [or_refusal(_checked, each, requests.SettleSpinRequest) for each in rounds]
        return self._house.settle_batch(requests.SettleBatchRequest(checked))

    def describe_table(self, table: requests.Table) -> answers.DescribeTableResponse:
        asked = requests.DescribeTableRequest(table)
        return self._house.describe_table(_checked(asked, requests.DescribeTableRequest))

    def list_catalog(self) -> answers.ListCatalogResponse:
        return self._house.list_catalog(requests.ListCatalogRequest())

    def draw_spin(
        self,
        table: requests.Table,
        *,
        round_id: str | None = None,
        seeds: requests.Seeds | None = None,
        tags: dict[str, str] | None = None,
    ) -> answers.DrawSpinResponse:
        request = requests.DrawSpinRequest(table, round_id, seeds, tags)
        return self._house.draw_spin(_checked(request, requests.DrawSpinRequest))


def _checked(request: object, shape: type[RequestT]) -> RequestT:
    """A copy in which every value has its declared type, which a struct's constructor does not ensure."""
    try:
        plain = as_plain(request)
        msgspec.json.encode(plain)  # Finds text that is not Unicode.
    except (RecursionError, TypeError, ValueError) as error:
        raise refusal(
            "", "MALFORMED", f"A field has the wrong type or an impossible value: {error}"
        ) from None
    return read_as(plain, shape)
