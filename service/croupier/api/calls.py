"""The unary calls of the API, as both doors and the client know them."""

from dataclasses import dataclass
from typing import Final, Generic, TypeVar

from msgspec import Struct

from croupier.api import answers, requests

RequestT = TypeVar("RequestT", bound=Struct)
AnswerT = TypeVar("AnswerT", bound=Struct)

SERVICE: Final = "croupier.v1.SettlementService"
STREAM_METHOD: Final = "SettleStream"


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
