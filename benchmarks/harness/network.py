"""A slow network that may lose replies, as a proxy on loopback."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, TypeAlias

Fate: TypeAlias = Literal["arrives", "dropped", "silent"]
"""Of a reply. A lost one takes its connection with it, which is either closed or says no more."""


@contextmanager
def delayed(
    port: int, round_trip: float, fate: Callable[[], Fate] = lambda: "arrives"
) -> Iterator[int]:
    """Yields a port that leads to this one. A new connection costs a round trip too."""
    loop = asyncio.new_event_loop()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        owes_a_reply = False

        async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            nonlocal owes_a_reply
            with suppress(ConnectionError):
                while chunk := await source.read(2**20):
                    begins_a_reply = owes_a_reply and source is far_reader
                    owes_a_reply = source is reader
                    if begins_a_reply and (outcome := fate()) != "arrives":
                        if outcome == "silent":
                            return
                        break
                    loop.call_later(round_trip / 2, sink.write, chunk)
            loop.call_later(round_trip / 2, sink.close)

        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))
        await asyncio.sleep(round_trip)  # for what is still on its way
        writer.close()

    proxy = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield proxy.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(proxy.close)
