"""Hands a test's servers the connections of the last test's.

A new connection has to load the catalogue and plan each query, which is a third of a short test.
"""

from contextlib import contextmanager
from unittest.mock import patch

import asyncpg

_create_pool, _terminate = asyncpg.create_pool, asyncpg.Pool.terminate


class SparePools:
    """Of the one database that tests reuse."""

    def __init__(self):
        self._spare, self._kinds = {}, {}

    @contextmanager
    def lending(self):
        async def create_pool(**options):
            if "@/reused?" not in options["dsn"]:
                return await _create_pool(**options)
            kind = options["dsn"], options["max_size"], options["command_timeout"]
            pool = self._spare.pop(kind, None) or await _create_pool(**options)
            self._kinds[pool] = kind
            return pool

        with patch.object(asyncpg, "create_pool", create_pool):
            yield

    @contextmanager
    def taking_back(self):
        """A pool that is in use is closed as usual."""

        def terminate(pool):
            kind = self._kinds.pop(pool, None)
            if kind and kind not in self._spare and pool.get_idle_size() == pool.get_size():
                self._spare[kind] = pool
            else:
                _terminate(pool)

        with patch.object(asyncpg.Pool, "terminate", terminate):
            yield
        self._kinds.clear()

    def close(self):
        while self._spare:
            _terminate(self._spare.popitem()[1])
