"""A `shapedex serve` of one's own, on a free port of the loopback address."""

import http.client
import itertools
import json
import math
import os
import random
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qs, urlencode, urlsplit

from workshop import BUILD

PATIENCE_SECONDS = 120


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def answer_of(response: http.client.HTTPResponse) -> Answer:
    return Answer(response.status, response.headers, response.read())


class Server:
    def __init__(self, index: Path, *options: str, **environment: str) -> None:
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [BUILD / "shapedex", "serve", index, "--port", "0", *options],
            cwd=index.parent,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
        )
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()
        if not self.address:
            self.log.seek(0)
            message = self.log.read()
            self.__exit__()
            raise RuntimeError(message)
        parts = urlsplit(self.address)
        self.port = parts.port or 0
        self.token = parse_qs(parts.query)["token"][0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()
        self.log.close()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def ask(
        self,
        path: str,
        body: Any = None,
        headers: dict[str, str] | None = None,
        over: http.client.HTTPConnection | None = None,
        **parameters: Any,
    ) -> Answer:
        """A POST if there is a body. An empty header is left out."""
        connection = over or self.connect()
        query = urlencode(
            {key.strip("_").replace("_", "-"): value for key, value in parameters.items()}, True
        )
        all_headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        try:
            connection.request(
                "GET" if body is None else "POST",
                f"{path}?{query}" if query else path,
                body,
                {key: value for key, value in all_headers.items() if value},
            )
            return answer_of(connection.getresponse())
        finally:
            if over is None:
                connection.close()

    def query(self, file: Path, **parameters: Any) -> Answer:
        return self.ask("/api/query", file.read_bytes(), name=str(file), **parameters)

    def id_of(self, words: str) -> str:
        """Of the one whole file with these words in its name."""
        models = self.ask("/api/models", words=words).json["models"]
        (model,) = (one for one in models if "file" not in one)
        return str(model["id"])

    def send(self, text: str) -> socket.socket:
        """Opens a connection and sends the start of a request, with HEADERS filled in."""
        own = socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS)
        usual = f"Host: localhost\r\nAuthorization: Bearer {self.token}\r\n"
        own.sendall(text.replace("HEADERS", usual).encode())
        return own

    def mebibytes(self, field: str = "RssAnon") -> float:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def answer_on(own: socket.socket) -> Answer:
    with own:
        response = http.client.HTTPResponse(own)
        response.begin()
        return answer_of(response)


def write_scan(file: Path, *blocks: tuple[float, ...]) -> Path:
    """Points on the three faces of each box that look towards (1, 1, 1)."""
    generator = random.Random(1)
    with file.open("w") as text:
        for block, axis in itertools.product(blocks, range(3)):
            sides = [block[3 + i] - block[i] for i in range(3)]
            for _ in range(int(math.prod(sides) / sides[axis])):
                point = [generator.uniform(block[i], block[3 + i]) for i in range(3)]
                point[axis] = block[3 + axis]
                print(*point, file=text)
    return file
