"""Makes waitress hand a large request to the app as it arrives.

Left alone, waitress spools a whole body to disk before the app sees its headers: an upload would be written twice,
and one that is too large or not signed in would be refused only at its end. waitress does not read a connection
while a request on it is being answered, so the answering thread can read the body itself.
"""

import io
import select
import socket
import time
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

_STREAMED_FROM = 512 * 1024
"""The size up to which waitress holds a body in memory."""
_STALLED_AFTER = 120.0
_LINGER = 1.0


class _Body(io.RawIOBase):
    def __init__(self, connection: socket.socket, arrived: bytes, size: int, waits_for_leave: bool) -> None:
        self._connection, self._arrived = connection, io.BytesIO(arrived)
        self._left, self._waits_for_leave = size, waits_for_leave

    def readinto(self, buffer: Any, patience: float = _STALLED_AFTER) -> int:
        if not self._left:
            return 0
        if self._waits_for_leave:
            self._waits_for_leave = False
            self._connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        room = memoryview(buffer)[: self._left]
        count = self._arrived.readinto(room)
        if not count and select.select([self._connection], [], [], patience)[0]:
            count = self._connection.recv_into(room)
        self._left -= count
        return count

    def discard(self) -> None:
        """Closing with bytes unread resets the connection, which can take the refusal with it."""
        deadline, waste = time.monotonic() + _LINGER, bytearray(_STREAMED_FROM)
        with suppress(OSError, ValueError):
            while not self._waits_for_leave and time.monotonic() < deadline and self.readinto(waste, _LINGER):
                pass


class _Parser(HTTPRequestParser):
    streamed = 0
    arrived = b""
    waits_for_leave = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.content_length >= _STREAMED_FROM:
            self.streamed, self.content_length, self.body_rcv = self.content_length, 0, None
            self.waits_for_leave, self.expect_continue = self.expect_continue, False
            self.headers["CONNECTION"] = "close"  # type: ignore[index]

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if not self.streamed:
            return consumed
        self.arrived = data[consumed:]
        return len(data)


class _Task(WSGITask):
    def service(self) -> None:
        request: Any = self.request
        if not request.streamed:
            return super().service()
        connection: Any = self.channel.socket
        body = _Body(connection, request.arrived, request.streamed, request.waits_for_leave)
        self.get_environment()["wsgi.input"] = body
        self.close_on_finish = True
        super().service()
        return body.discard()


class StreamingChannel(HTTPChannel):
    parser_class = _Parser
    task_class = _Task
