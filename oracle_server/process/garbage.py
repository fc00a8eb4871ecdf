"""Keeps Python's search for reference cycles from holding up requests.

Reference counting frees nearly everything. The standings of a huge contest are a million objects,
though, and a search through all of them stops the process for a third of a second.
"""

import asyncio
import gc
import time

_YOUNG_OBJECTS = 10_000
_YOUNG_SEARCHES = 4  # so a search of the middle generation covers some 50,000 objects
_MIDDLE_SEARCHES_IF_NEVER_QUIET = 5_000
_MIDDLE_SEARCHES = 20
_QUIET_SECONDS = 10
_QUIET_SHARE = 0.03


def search_rarely() -> None:
    gc.set_threshold(_YOUNG_OBJECTS, _YOUNG_SEARCHES, _MIDDLE_SEARCHES_IF_NEVER_QUIET)


async def collect_garbage_when_quiet() -> None:
    gc.freeze()  # what start-up made lives for ever
    search_rarely()
    while True:
        used_before = time.thread_time()
        await asyncio.sleep(_QUIET_SECONDS)
        is_quiet = time.thread_time() - used_before < _QUIET_SHARE * _QUIET_SECONDS
        if is_quiet and gc.get_count()[2] >= _MIDDLE_SEARCHES:
            gc.collect()
