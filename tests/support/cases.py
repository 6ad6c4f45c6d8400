"""Compares an answer with a shortened statement of it."""


def cut_down(actual, like):
    """`actual` with only the fields that `like` has."""
    if isinstance(like, dict) and isinstance(actual, dict):
        return {key: cut_down(actual.get(key, "-"), value) for key, value in like.items()}
    if isinstance(like, list) and isinstance(actual, list) and len(like) == len(actual):
        return [cut_down(item, model) for item, model in zip(actual, like, strict=True)]
    if isinstance(like, str) and isinstance(actual, dict):
        return summary(actual)
    return actual


def summary(item):
    """A result as "won 360", a check as "max 360", and a violation as "REASON field"."""
    if "reason" in item:
        return f"{item['reason']} {item['field']}"
    words = [item["outcome"], item["payout"]] if "outcome" in item else ["max", item["max_payout"]]
    if item.get("held"):
        words += ["held", item["held"]]
    if "violation" in item:
        words.append(item["violation"]["reason"])
    return " ".join(map(str, words))
