"""What the server refuses."""

import gzip
import json
import os
import select
import struct
from pathlib import Path

from serving import Answer, Server, answer_on
from workshop import ROOT, Workshop

POST = "POST /api/query?name=a.off HTTP/1.1\r\nHEADERS"


class GuardsTest(Workshop):
    def setUp(self) -> None:
        super().setUp()
        self.chair = self.generate("models", 12) / "chair/chair_000.off"
        self.shapedex("index", "models", "-o", "db")

    def serve(self, *options: str, **environment: str) -> Server:
        self.server = self.enterContext(Server(self.folder / "db", *options, **environment))
        return self.server

    def assert_refused(self, answer: Answer, status: int, words: str) -> None:
        self.assertEqual(answer.status, status, answer.body)
        self.assertIn(words, answer.json["error"])

    def tearDown(self) -> None:
        self.assertEqual(self.server.ask("/api/health").json, {"status": "ok"})

    def test_it_listens_on_loopback_and_needs_its_token(self) -> None:
        server = self.serve()
        lines = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        own = [
            line[1] for line in lines if line[1].endswith(f":{server.port:04X}") and line[3] == "0A"
        ]
        self.assertEqual(own, [f"0100007F:{server.port:04X}"])
        for wrong in (
            "",
            "Bearer",
            f"Bearer {server.token[:-1]}",
            f"Basic {server.token}",
            "Bearer " + "0" * 32,
        ):
            for path in ("/", "/page.js", "/api/index", "/nowhere"):
                self.assert_refused(
                    server.ask(path, headers={"Authorization": wrong}), 401, "token"
                )
        bare = {"Authorization": ""}
        self.assertEqual(server.ask("/", headers=bare, token=server.token).status, 200)
        self.assertEqual(server.query(self.chair, headers=bare, token=server.token).status, 401)
        self.assertNotEqual(self.serve().token, server.token)
        self.assertEqual(self.serve(SHAPEDEX_TOKEN="a-token-of-my-own").token, "a-token-of-my-own")
        with self.assertRaisesRegex(RuntimeError, "at least 16"):
            self.serve(SHAPEDEX_TOKEN="")

    def test_other_sites_are_refused(self) -> None:
        server = self.serve("--allow-host", "Parts.Example")
        for host in (
            "other.example",
            f"localhost.example:{server.port}",
            "127.0.0.1.example",
            "192.0.2.1",
        ):
            self.assert_refused(server.ask("/api/health", headers={"Host": host}), 403, "Host")
        self.assert_refused(answer_on(server.send("GET /api/health HTTP/1.1\r\n\r\n")), 403, "Host")
        for origin in ("null", "http://other.example", f"http://127.0.0.1:{server.port + 1}"):
            self.assert_refused(server.query(self.chair, headers={"Origin": origin}), 403, "origin")
        for host in ("localhost:9", "[::1]:9", "parts.example"):
            answer = server.ask("/", headers={"Host": host, "Origin": f"https://{host}"})
            self.assertEqual(answer.status, 200)
        self.assertRegex(
            answer.headers["Content-Security-Policy"], "default-src 'none'; script-src 'self';"
        )
        self.assertEqual(answer.headers["Referrer-Policy"], "no-referrer")
        self.assertNotIn("Access-Control-Allow-Origin", answer.headers)

    def test_only_indexed_models_are_served(self) -> None:
        server = self.serve()
        private = self.write_blocks("private.obj", (0, 0, 0, 1, 2, 3))
        for path in (
            private,
            "../private.obj",
            "..%2Fprivate.obj",
            "models/chair/chair_000.off",
            "0",
        ):
            self.assertEqual(server.ask(f"/api/models/{path}/surface").status, 404)
        self.assertEqual(server.ask("/private.obj").status, 404)
        self.assertEqual(server.ask("/api/query", b"", name=private).status, 422)
        chair = server.id_of("chair")
        self.chair.unlink()
        self.chair.symlink_to(self.folder / "models/ring/ring_000.off")
        self.assert_refused(server.ask(f"/api/models/{chair}/picture"), 410, "changed")

    def test_an_upload_is_parsed_elsewhere_refers_to_nothing_and_leaves_nothing(self) -> None:
        (self.folder / "scratch").mkdir()
        (self.folder / "points.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
        scene = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "points.bin", "byteLength": 36}],
        }
        gltf = self.write("scene.gltf", json.dumps(scene))
        self.shapedex("query", "db", gltf)
        before = sorted(self.folder.rglob("*"))
        scratch = str(self.folder / "scratch")
        server = self.serve(TMPDIR=scratch, HOME=scratch, XDG_CACHE_HOME=scratch)
        self.assertEqual(server.query(self.chair).status, 200)
        tasks = Path(f"/proc/{server.process.pid}/task")
        (worker,) = " ".join(file.read_text() for file in tasks.glob("*/children")).split()
        os.kill(int(worker), 9)
        self.assertEqual(server.query(self.chair).status, 200)
        self.assert_refused(server.query(gltf), 422, "refers to another file, points.bin")
        self.assert_refused(server.ask("/api/query", b"OFF\n9 9", name="<b>.off"), 422, "<b>.off")
        step = ROOT / "tests/mesh/cad/assembly.step"
        self.assertEqual(server.query(step).json, self.printed("query", "db", step))
        self.assertEqual(sorted(self.folder.rglob("*")), before)
        for own in " ".join(file.read_text() for file in tasks.glob("*/children")).split():
            opened = [os.readlink(file) for file in Path(f"/proc/{own}/fd").iterdir()]
            self.assertEqual([file for file in opened if file.startswith(scratch)], [])

    def test_sizes_are_limited(self) -> None:
        server = self.serve("--max-upload", "100K")
        self.assert_refused(server.query(self.chair, k=1001), 400, "at most 1000")
        self.assert_refused(server.query(self.chair, k=[1, 2]), 400, "twice")
        self.assert_refused(server.ask("/api/query"), 405, "POST")
        large = bytes(8 << 20)
        self.assert_refused(server.ask("/api/query", large, name="a.off"), 413, "102400")
        self.assert_refused(server.ask("/api/query", iter([large]), name="a.off"), 413, "102400")
        pieces = iter(self.chair.read_bytes().splitlines(keepends=True))
        self.assertEqual(server.ask("/api/query", pieces, name="a.off").status, 200)
        packed = server.ask(
            "/api/query", gzip.compress(large), {"Content-Encoding": "gzip"}, name="a.off"
        )
        self.assert_refused(packed, 415, "compressed")
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        self.assert_refused(server.query(self.chair, headers=form), 415, "form")
        # None of these requests ends, so each is refused from its start.
        for start, status in {
            f"{POST}Content-Length: 999999999999\r\nExpect: 100-continue\r\n\r\n": 413,
            f"{POST}Content-Length: -1\r\n\r\n": 400,
            f"{POST}Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n": 400,
            f"{POST}Transfer-Encoding: chunked\r\n\r\n{'0' * 50_000}": 400,
            f"GET /{'a' * 50_000}": 431,
            "GET / HTTP/1.1\r\n" + "A: b\r\n" * 9000: 431,
        }.items():
            self.assertEqual(answer_on(server.send(start)).status, status, start[:99])
        ranges = {"Range": "bytes=" + "0-," * 2600 + "0-", "Accept-Encoding": "br, gzip"}
        self.assertEqual(server.ask("/api/health", headers=ranges).json, {"status": "ok"})

    def test_a_body_that_is_not_read_is_not_taken_for_a_request(self) -> None:
        inner = "GET /api/health HTTP/1.1\r\nHost: localhost\r\n\r\n"
        head = (
            f"POST /api/query HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(inner)}\r\n\r\n"
        )
        with self.serve().send(head + inner) as own, own.makefile("rb") as stream:
            self.assertEqual(stream.read().count(b"HTTP/1.1"), 1)

    def test_slow_clients_hold_up_nobody(self) -> None:
        server = self.serve("--timeout", "1h")
        body = self.chair.read_bytes()
        upload = server.send(f"{POST}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n")
        self.assertEqual(upload.recv(99), b"HTTP/1.1 100 Continue\r\n\r\n")
        starts = ["", "GET / HT", f"{POST}Content-Length: 9000\r\n\r\nOFF"]
        slow = [self.enterContext(server.send(starts[i % 3])) for i in range(330)]
        self.assertEqual(server.query(self.chair).status, 200)
        # Some gave way, but not the upload that is older than them all.
        self.assertEqual(select.select(slow, [], [])[0][0].recv(1), b"")
        upload.sendall(body)
        self.assertEqual(answer_on(upload).status, 200)

    def test_uploads_together_are_limited(self) -> None:
        server = self.serve("--max-upload", "4M")
        start = f"{POST}Content-Length: {4 << 20}\r\n\r\n" + " " * ((4 << 20) - 1)
        unfinished = [self.enterContext(server.send(start)) for _ in range(6)]
        self.assert_refused(answer_on(select.select(unfinished, [], [])[0][0]), 503, "uploads")
        self.assertEqual(server.query(self.chair).status, 200)

    def test_slow_requests_end(self) -> None:
        server = self.serve("--timeout", "0.5")
        head, body = server.send("GET / HT"), server.send(f"{POST}Content-Length: 9000\r\n\r\n")
        while not select.select([body], [], [], 0.05)[0]:
            body.send(b" ")  # Never silent for long.
        self.assertEqual((answer_on(head).status, answer_on(body).status), (408, 408))

    def test_work_is_limited_in_time_and_in_line(self) -> None:
        stuck = self.write("stuck-importer", "#!/bin/sh\nexec cat <&3\n")
        stuck.chmod(0o755)
        server = self.serve("--timeout=0.3", SHAPEDEX_WORKER=str(stuck))
        self.assert_refused(server.ask("/api/query", b"<COLLADA/>", name="a.dae"), 504, "0.3 s")

        # Three are parsed, and two wait.
        server = self.serve("--queue=2", "--threads=1", SHAPEDEX_WORKER=str(stuck))
        start = "POST /api/query?name=a.dae HTTP/1.1\r\nHEADERSContent-Length: 10\r\n\r\n<COLLADA/>"
        waiting = [self.enterContext(server.send(start)) for _ in range(8)]
        for _ in range(3):
            refused = select.select(waiting, [], [])[0][0]
            waiting.remove(refused)
            answer = answer_on(refused)
            self.assert_refused(answer, 503, "limit of 2")
            self.assertEqual(answer.headers["Retry-After"], "1")
        self.assertEqual(server.ask(f"/api/models/{server.id_of('chair')}/picture").status, 200)
        self.assertEqual(select.select(waiting, [], [], 0)[0], [])
