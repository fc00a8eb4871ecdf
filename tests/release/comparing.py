"""Comparisons that allow what a later release may do: add."""


def changes(before, now, path=""):
    """Where a reply differs. Objects may have gained fields."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            yield from changes(value, now.get(key, "<gone>"), f"{path}/{key}")
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for place, pair in enumerate(zip(before, now, strict=True)):
            yield from changes(*pair, f"{path}/{place}")
    elif before != now:
        yield f"{path}: {before!r} is now {now!r}"


def losses(before, now, path=""):
    """What an interface no longer offers. Its lists may have grown, but for what is `required`."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            yield from losses(value, now.get(key, "<gone>"), f"{path}/{key}")
    elif path.endswith("/required"):
        yield from (f"{path}: {name} is new" for name in now if name not in before)
    elif isinstance(before, list) and isinstance(now, list):
        yield from (f"{path}: {item!r} is gone" for item in before if item not in now)
    elif before != now:
        yield f"{path}: {before!r} is now {now!r}"
