"""What may differ between a release's answer and the checkout's. Everything else must be equal."""

import json

# Wording is for people, and may change.
WORDING = {"message", "detail"}
# The first release's answers may gain fields, except in these messages, where its client refuses them.
# The latest release's may not: a newer field is there only where a table uses what it describes.
CLOSED_MESSAGES = {"Rules", "Limits", "Bounds", "CarriedBet", "Point"}
# The catalog may gain entries. The released ones keep their order.
GROWING_LISTS = {"rule_sets", "payout_tables"}
# Input that a release refuses and the checkout accepts, as fields to lay over a round. The generators send
# a release none of its own list, so no random request is ever excused from comparison.
ACCEPTED_SINCE_THE_LATEST = [
    {"tags": {"currency": "EUR"}},
    {"bets": [{"position": "1 to 12", "stake": 1}]},
    {"table": {"rule_set": "french"}, "bets": [{"position": "SERIE 5/8", "stake": 6}]},
    {"table": {"rule_set": "french", "payouts": {"corner": "6.5:1"}}},
]
ACCEPTED_SINCE_THE_FIRST = [
    {"spin": " 17"},
    {"bets": [{"position": "dozen1", "stake": 1}]},
    {"bets": [{"position": "split 17-20", "stake": 1}]},
    {"bets": [{"position": "Voisins du Zéro", "stake": 9}]},
    {"bets": [{"position": "17", "stake": 10**12 + 1}]},
    {"table": {"rule_set": "en-prison", "rules": {"max_prison_depth": 4}}},
    {"table": {"rule_set": "french", "payouts": {"straight": "5001:1000"}}},
    {"table": {"rule_set": "french", "rules": {"offers": {"special": True}}}},
    {"table": {"rule_set": "mini"}, "spin": "1"},
]


def differences(old, new, shape, path="", *, may_grow):
    """Each forbidden difference, as text. `shape` is the released descriptor of the message, or None."""
    if isinstance(old, dict) and isinstance(new, dict):
        known = shape.fields_by_name if shape else {}
        is_map = shape and shape.GetOptions().map_entry
        is_closed = not may_grow or is_map or (shape and shape.name in CLOSED_MESSAGES)
        # A released field that was absent must stay absent: `violation` is no addition.
        for key in [*old, *(key for key in new if key not in old and (is_closed or key in known))]:
            was, now = old.get(key, ...), new.get(key, ...)
            if key in WORDING and was and now and type(was) is type(now):
                continue
            if key in GROWING_LISTS and isinstance(now, list):
                now = [entry for entry in now if entry["name"] in {each["name"] for each in was}]
            field = known.get("value" if is_map else key)
            yield from differences(was, now, field and field.message_type, f"{path}.{key}", may_grow=may_grow)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (was, now) in enumerate(zip(old, new, strict=True)):
            yield from differences(was, now, shape, f"{path}[{index}]", may_grow=may_grow)
    # Python holds 72 equal to 72.0 and 1 to True; a typed client does not. Only a float may lose its ".0".
    elif old != new or (type(old) is not type(new) and (type(old), type(new)) != (float, int)):
        yield f"{path} was {_shown(old)} and is {_shown(new)}"


def _shown(value):
    return "absent" if value is ... else json.dumps(value)[:400]
