"""The names that programs import from the library and from the Python client."""

import pytest

import croupier
import croupier_client

LIBRARY = """
    Bet Bounds CarriedBet CroupierError DescribeTableResponse DrawSpinResponse Engine Limits
    ListCatalogResponse Point RefusedError RoundResult RuleFileError Rules Seeds SettleBatchResponse
    SettleSpinRequest SettleSpinResponse Table ValidateBetsRequest ValidateBetsResponse Violation Window
    load_catalog
"""
CLIENT = """
    AsyncClient AuthenticationError Bet BoostPlan Bounds CallOptions CarriedBet Cell Check Chip ChipCount
    Client CroupierError DescribeTableResponse DrawSpinResponse Exposure ForkedError Limits
    ListCatalogResponse NamedBet NoAnswerError OverloadedError PayoutTableEntry PlayerTotals Point
    RefusedError ResolvedRules Result RoundError RoundResult RuleSetEntry Rules Seeds SettleSpinRequest
    SettleSpinResponse Spare Spot Table TimedOutError Tls Totals UnexpectedAnswerError ValidateBetsRequest
    ValidateBetsResponse Violation WeightedCount WeightedOdds WheelPocket Window
"""


@pytest.mark.parametrize(
    ("package", "names"), [(croupier, LIBRARY), (croupier_client, CLIENT)], ids=["library", "client"]
)
def test_every_released_name_is_still_public(package, names):
    public = {name for name in package.__all__ if hasattr(package, name)}

    assert set(names.split()) - public == set()
