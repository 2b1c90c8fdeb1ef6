"""The server's answers, against the commands' and against its own description."""

import base64
import gzip
import shutil
import struct
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from serving import Server, write_scan
from workshop import BUILD, Workshop

BASE = [(0, 0, 0, 60, 40, 4), (0, 0, 5, 10, 25, 20)]
TYPES: dict[str, Any] = {
    "object": [dict],
    "array": [list],
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
}


def mismatches(value: Any, schema: Any, schemas: Any, place: str = "$") -> list[str]:
    """Stricter than OpenAPI, in that a member must be described."""
    if "$ref" in schema:
        return mismatches(value, schemas[schema["$ref"].split("/")[-1]], schemas, place)
    if "oneOf" in schema:
        return min((mismatches(value, one, schemas, place) for one in schema["oneOf"]), key=len)
    if "type" not in schema or (value is None and schema.get("nullable")):
        return []
    if type(value) not in TYPES[schema["type"]]:
        return [f"{place} is no {schema['type']}"] * 99
    found = [f"{place} is {value}"] if value not in schema.get("enum", [value]) else []
    for item in value if "items" in schema else []:
        found += mismatches(item, schema["items"], schemas, f"{place}[]")
    if members := schema.get("properties"):
        found += [f"{place} lacks {key}" for key in schema["required"] if key not in value]
        found += [f"{place} has {key}" for key in value if key not in members]
        for key in value.keys() & members.keys():
            found += mismatches(value[key], members[key], schemas, f"{place}.{key}")
    return found


class ServerTest(Workshop):
    def setUp(self) -> None:
        super().setUp()
        self.models = self.generate("models", 24)
        self.old = self.write_blocks("models/cad/old.obj", *BASE, (20, 30, 6, 23, 33, 8))
        self.write_blocks("models/cad/new.obj", *BASE, (48, 4, 6, 54, 10, 11))
        self.write("models/cad/saved.obj", self.old.read_text() + "# Saved again.\n")

    def serve(self, *options: str, parts: bool = False) -> Server:
        self.shapedex("index", "models", "-o", "db", *["--parts"] * parts)
        return self.enterContext(Server(self.folder / "db", *options))

    def test_it_answers_as_the_commands_do(self) -> None:
        server = self.serve()
        chair = self.models / "chair/chair_000.off"
        self.assertEqual(server.query(chair).json, self.printed("query", "db", chair))
        for option, value in {"k": "3", "radius": "0.4", "under": "models/ring"}.items():
            printed = self.printed("query", "db", chair, f"{'--'[: len(option)]}{option}", value)
            self.assertEqual(server.query(chair, **{option: value}).json, printed)
        packed = server.ask("/api/query", gzip.compress(chair.read_bytes()), name="a.off.gz", k=1)
        self.assertEqual(packed.json[0]["match"], "models/chair/chair_000.off")

        old, new = server.id_of("OLD"), server.id_of("cad new")
        rows = [row for row in self.printed("neighbors", "db") if row["query"].endswith("old.obj")]
        self.assertEqual(server.ask(f"/api/models/{old}/neighbors").json, rows)
        self.assertEqual(
            server.ask(f"/api/models/{old}/diff", with_=new).json,
            self.printed("diff", self.old, "models/cad/new.obj"),
        )
        for options in ({}, {"prefer": "saved.obj"}):
            words = [f"--{key}={value}" for key, value in options.items()]
            self.assertEqual(
                server.ask("/api/duplicates", None, None, None, wait=60, **options).json,
                self.printed("duplicates", "db", *words),
            )

    def test_every_operation_keeps_to_the_description(self) -> None:
        server = self.serve(parts=True)
        description = server.ask("/api/openapi.json").json
        old, new, saved = (server.id_of(f"cad/{name}.obj") for name in ("old", "new", "saved"))
        ring = server.id_of("/ring_000")
        pairs = {"mark": f"{old} {new}", "redundant": f"{old} {saved}"}
        server.ask("/api/duplicates", wait=60)
        for path, methods in description["paths"].items():
            for method, operation in sorted(methods.items(), reverse=True):
                name = operation["operationId"]
                declared = {one["name"] for one in operation["parameters"]}
                others = [new, saved, ring, "0"] if "verdicts" in name else new
                needed = {"name": "a.obj", "with": others, "wait": 60}
                body = pairs.get(name, self.old.read_bytes()) if method == "post" else None
                for extra in (
                    {},
                    {"details": "true", "fold-copies": "true", "sizes": "true"},
                    {"unknown": 1},
                ):
                    given = {
                        key: value for key, value in (needed | extra).items() if key in declared
                    }
                    if "unknown" in extra and name != "health":
                        given |= extra
                    answer = server.ask(path.replace("{id}", old), body, None, None, **given)
                    self.assertEqual(answer.status, 400 if "unknown" in given else 200, answer.body)
                    responses = operation["responses"]
                    content = responses.get(str(answer.status), responses["default"])["content"]
                    schema = content[answer.headers["Content-Type"]]["schema"]
                    if schema:
                        schemas = description["components"]["schemas"]
                        self.assertEqual(mismatches(answer.json, schema, schemas), [], name)
                status = server.ask(path.replace("{id}", old), body, {"Authorization": ""}).status
                self.assertEqual(status, 200 if operation.get("security") == [] else 401, name)
        self.assertGreater(len(description["paths"]), 15)

    def test_verdicts(self) -> None:
        self.write_blocks("models/cad/big.obj", *(tuple(2 * x for x in block) for block in BASE))
        self.write_blocks("models/cad/plain.obj", *BASE)
        server = self.serve()
        names = ["plain", "big", "old", "/ring_000", "gear_000"]
        ids = [server.id_of(name) for name in names]
        (self.models / "gear/gear_000.off").unlink()
        moved = self.write_blocks("moved.obj", *(tuple(x + 7 for x in block) for block in BASE))
        found = server.ask("/api/verdicts", moved.read_bytes(), name="a.obj", with_=ids).json
        self.assertEqual(
            [one["verdict"] for one in found], ["copy", "scaled", "changed", "similar", "unknown"]
        )

    def test_a_scan_is_fitted(self) -> None:
        scan = write_scan(self.folder / "scan.xyz", *BASE, (48, 4, 6, 54, 10, 11))
        server = self.serve()
        self.assertIn("--views", server.query(scan, partial="true").json["error"])
        ids = [server.id_of("new"), server.id_of("/ring_000")]
        found = server.ask("/api/verdicts", scan.read_bytes(), name=scan.name, with_=ids).json
        self.assertEqual([one["verdict"] for one in found], ["fits", "similar"])
        shutil.rmtree(self.folder / "db")
        self.shapedex("index", "models", "-o", "db", "--views")
        rows = server.query(scan, partial="true", k=3).json
        self.assertEqual(rows, self.printed("query", "db", scan, "--partial", "-k", "3"))
        schemas = server.ask("/api/openapi.json").json["components"]["schemas"]
        self.assertEqual(mismatches(rows, schemas["Neighbors"], schemas), [])
        self.assertEqual(mismatches(found, schemas["Verdicts"], schemas), [])

    def test_models_are_listed_by_name_folder_and_size(self) -> None:
        self.write_blocks("models/cad/ÉTAGÈRE.obj", (0, 0, 0, 500, 300, 20))
        server = self.serve()
        listed = server.ask("/api/models", folder="models", offset=25, limit=2).json
        self.assertEqual((listed["total"], len(listed["models"])), (28, 2))
        self.assertIn({"name": "cad", "models": 4}, listed["folders"])
        self.assertEqual(server.ask("/api/models", folder="models/ca").json["total"], 0)
        shelf = server.ask(f"/api/models/{server.id_of('étagère')}").json
        self.assertEqual([round(side) for side in shelf["size"]], [500, 300, 20])
        self.assertEqual(
            server.ask("/api/models", folder="models/cad", fits="99x99x99").json["total"], 3
        )

    def test_a_large_mesh_is_sent_simplified(self) -> None:
        server = self.serve()
        large = next(self.generate("large", 1, triangles=400_000).glob("*/*"))
        surface = server.ask("/api/surface", large.read_bytes(), name=large.name).json
        self.assertTrue(20_000 < surface["sent"] <= 150_000 < surface["total"], surface["sent"])
        corners = struct.unpack(f"<{3 * surface['sent']}I", base64.b64decode(surface["triangles"]))
        self.assertEqual(12 * (max(corners) + 1), len(base64.b64decode(surface["points"])))

    def test_not_the_same_outlasts_names_and_the_index(self) -> None:
        server = self.serve()
        job = self.write("job.toml", '[collection]\nindex = "db"\n[duplicates]')
        self.shapedex("run", job, "-o", "out")
        self.assertIn("same geometry", [row["kind"] for row in self.rows("out/duplicates.csv")])
        pair = f"{server.id_of('old')} {server.id_of('saved')}"
        server.ask("/api/duplicates", wait=60)
        self.assertEqual(len(server.ask("/api/not-the-same", pair).json), 1)
        self.assertEqual(server.ask("/api/redundant", pair).status, 409)
        self.assertEqual(
            {row["kind"] for row in server.ask("/api/duplicates", wait=60).json}, {"changed"}
        )
        self.shapedex("run", job, "-o", "out")
        self.assertEqual({row["kind"] for row in self.rows("out/duplicates.csv")}, {"changed"})

        # A third copy, which is preferred, must not bring them together again.
        self.write("models/a.obj", self.old.read_text() + "# And again.\n")
        self.old.rename(self.models / "renamed.obj")
        shutil.rmtree(self.folder / "db")
        self.shapedex("index", "models", "-o", "db")
        self.assertEqual(self.shapedex("duplicates", "db/", "--redundant").stdout, "")
        pair = f"{server.id_of('renamed')} {server.id_of('saved')}"
        self.assertEqual(server.ask("/api/not-the-same", pair, undo="true").json, [])
        self.assertEqual(len(self.shapedex("duplicates", "db", "--redundant").stdout.split()), 2)
        self.write("db.not-the-same", "# Edited.\nold.obj saved.obj\n")
        self.assertIn("line 2", self.shapedex("duplicates", "db", status=1).stderr)

    def test_only_proved_and_unchanged_files_are_listed_for_removal(self) -> None:
        server = self.serve()
        old, new, saved = (server.id_of(name) for name in ("old", "new", "saved"))
        self.assertEqual(server.ask("/api/redundant", f"{saved} {old}").status, 409)
        server.ask("/api/duplicates", wait=60)
        self.assertEqual(
            server.ask("/api/redundant", f"{saved} {old}").body.decode(), f"{self.old}\n"
        )
        for wrong in (f"{old} {new}", f"{old} {old}", f"{old} {saved}\n{saved} {old}"):
            self.assertEqual(server.ask("/api/redundant", wrong).status, 409)
        self.write_blocks("models/cad/saved.obj", *BASE)
        self.assertEqual(server.ask("/api/redundant", f"{saved} {old}").body, b"")

    def test_requests_go_on_through_updates(self) -> None:
        server = self.serve()
        chair = self.models / "chair/chair_000.off"
        kept = server.id_of("chair_001")
        expected = server.query(chair, k=1).json
        done = threading.Event()

        def keep_asking() -> None:
            while not done.is_set():
                self.assertEqual(server.query(chair, k=1).json, expected)

        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(keep_asking) for _ in range(3)]
            try:
                for turn in range(3):
                    added = self.write_blocks(f"models/a{turn}.obj", (0, 0, 0, 1, 2, 3 + 4 * turn))
                    (self.models / f"{('ring', 'gear', 'vase')[turn]}").rename(
                        self.folder / str(turn)
                    )
                    self.shapedex("index", "models", "-o", "db", "--prune")
                    self.assertEqual(server.query(added).json, self.printed("query", "db", added))
            finally:
                done.set()
            for client in clients:
                client.result()
        self.assertEqual(
            server.ask(f"/api/models/{kept}").json["name"], "models/chair/chair_001.off"
        )

    def test_it_updates_the_index_itself(self) -> None:
        server = self.serve("--update-every", "0.05s", "--exclude", "private")
        self.write_blocks("models/private/hidden.obj", (0, 0, 0, 1, 2, 9))
        self.write_blocks("added.obj", (0, 0, 0, 1, 2, 3)).rename(self.models / "added.obj")
        for _ in range(2000):
            if server.ask("/api/models", words="added").json["total"]:
                break
            time.sleep(0.05)
        self.assertEqual(server.ask("/api/index").json["models"], 28)

    def test_queries_that_arrive_together_get_their_own_answers(self) -> None:
        server = self.serve()
        files = sorted(self.models.glob("*/*.off"))
        rows = self.printed("query", "db", *files, "-k", "3")
        with ThreadPoolExecutor(len(files)) as pool:
            answers = list(
                pool.map(lambda i: server.query(files[i], k=2 + i % 2), range(len(files)))
            )
        for i, answer in enumerate(answers):
            self.assertEqual(answer.json, rows[3 * i :][: 2 + i % 2])

    def test_it_prints_one_line_and_takes_a_port_alone(self) -> None:
        server = self.serve()
        self.assertRegex(server.address, r"^http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}$")
        again = self.shapedex("serve", "db", "--port", str(server.port), status=1)
        self.assertIn("--port 0", again.stderr)
        self.assertIn("missing", self.shapedex("serve", "missing", "--port", "0", status=1).stderr)
        server.process.terminate()
        assert server.process.stdout
        self.assertEqual(server.process.stdout.read(), "")
        libraries = subprocess.check_output(["ldd", BUILD / "shapedex"], text=True)
        self.assertNotRegex(libraries, "httplib|libssl")
