"""Prints every public Python name that is installed, with the parameters or ancestors that it has."""

import inspect
import json
import sys

import grpc

import croupier
import croupier_client
from croupier.engine import Engine
from croupier.game.catalog import load_catalog
from croupier.v1 import settlement_pb2, settlement_pb2_grpc

PROTOCOLS = {"__enter__", "__exit__", "__aenter__", "__aexit__"}


def public(thing):
    return [name for name in dir(thing) if not name.startswith("_") or name in PROTOCOLS]


def facts(thing):
    found = {}
    if inspect.isclass(thing):
        found["ancestors"] = [base.__name__ for base in thing.__mro__ if base.__name__ in CATCHABLE]
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):
        return found
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # Its constructor is a built-in one, such as Exception's or dict's.
        return found
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return found | {
        "positional": [each.name for each in named if each.kind != each.KEYWORD_ONLY],
        "keywords": [each.name for each in named if each.kind != each.POSITIONAL_ONLY],
        "required": [each.name for each in named if each.default is each.empty],
        "is_async": inspect.iscoroutinefunction(thing) or inspect.isasyncgenfunction(thing),
    }


def with_members(path, thing):
    members = public(thing) if inspect.isclass(thing) else []
    return {path: facts(thing)} | {f"{path}.{name}": facts(getattr(thing, name)) for name in members}


def attributes(path, value):
    # A release's entries have methods that only its own engine calls; their fields are what a caller reads.
    fields = getattr(value, "__dataclass_fields__", None) or getattr(value, "__struct_fields__", None)
    found = fields if fields and sys.argv[1] == "release" else public(value)
    return {f"{path}.{name}": {} for name in found}


LIBRARY = getattr(croupier, "__all__", [])  # The first release had none.
CATCHABLE = {*croupier_client.__all__, *LIBRARY, "Exception"}
catalog = load_catalog()
names = with_members("Engine", Engine) | with_members("load_catalog", load_catalog)
for name in croupier_client.__all__:
    names |= with_members(f"croupier_client.{name}", getattr(croupier_client, name))
for name in LIBRARY:
    names |= with_members(f"croupier.{name}", getattr(croupier, name))
names |= attributes("Engine()", Engine(catalog))
names |= attributes("load_catalog()", catalog)
names |= attributes("load_catalog().rule_sets[name]", catalog.rule_sets["french"])
names |= attributes("load_catalog().payout_tables[name]", catalog.payout_tables["standard"])
names |= attributes("settlement_pb2", settlement_pb2)
for name in public(settlement_pb2_grpc):
    if "SettlementService" in name:
        names |= with_members(f"settlement_pb2_grpc.{name}", getattr(settlement_pb2_grpc, name))
# A channel connects at its first call, and none is made.
with grpc.insecure_channel("127.0.0.1:0") as channel:
    names |= attributes("SettlementServiceStub()", settlement_pb2_grpc.SettlementServiceStub(channel))
print(json.dumps(names))
