"""The calls of the API. Both doors, the Python client and the OpenAPI document follow this list."""

from dataclasses import dataclass
from typing import Any, Final, Generic, TypeVar

from msgspec import Struct

from croupier.messages import answers, requests

RequestT = TypeVar("RequestT", bound=Struct)
AnswerT = TypeVar("AnswerT", bound=Struct)

SERVICE: Final = "croupier.v1.SettlementService"


@dataclass(frozen=True, eq=False)
class Call(Generic[RequestT, AnswerT]):
    name: str
    http_method: str
    path: str
    request: type[RequestT]
    answer: type[AnswerT]


VALIDATE_BETS: Final = Call(
    "ValidateBets", "POST", "/v1/validate", requests.ValidateBetsRequest, answers.ValidateBetsResponse
)
SETTLE_SPIN: Final = Call(
    "SettleSpin", "POST", "/v1/settle", requests.SettleSpinRequest, answers.SettleSpinResponse
)
SETTLE_BATCH: Final = Call(
    "SettleBatch", "POST", "/v1/settle-batch", requests.SettleBatchRequest, answers.SettleBatchResponse
)
DESCRIBE_TABLE: Final = Call(
    "DescribeTable", "POST", "/v1/describe", requests.DescribeTableRequest, answers.DescribeTableResponse
)
LIST_CATALOG: Final = Call(
    "ListCatalog", "GET", "/v1/catalog", requests.ListCatalogRequest, answers.ListCatalogResponse
)
DRAW_SPIN: Final = Call("DrawSpin", "POST", "/v1/spin", requests.DrawSpinRequest, answers.DrawSpinResponse)
# The stream has no route. On the wire, its SettleStreamResponse is a RoundResult.
SETTLE_STREAM: Final = Call("SettleStream", "", "", requests.SettleStreamRequest, answers.RoundResult)

UNARY_CALLS: Final[tuple[Call[Any, Any], ...]] = (
    VALIDATE_BETS,
    SETTLE_SPIN,
    SETTLE_BATCH,
    DESCRIBE_TABLE,
    LIST_CATALOG,
    DRAW_SPIN,
)
