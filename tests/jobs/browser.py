"""Headless Chromium on local files and on a test's own server, driven through its DevTools pipe."""

import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

CHROMIUM = shutil.which("chromium")
PATIENCE_SECONDS = 120

# Chromium wants the pipe on descriptors 3 and 4.
LAUNCH = 'exec "$@" 3<&0 4>&1 </dev/null &>/dev/null'
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--use-angle=swiftshader",  # WebGL on the processor.
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--hide-scrollbars",
]


class Browser:
    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # It refuses to start as root otherwise.
        self.process = subprocess.Popen(
            ["bash", "-c", LAUNCH, "chromium", str(CHROMIUM), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.calls = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1440, 900)

    def close(self) -> None:
        self.process.communicate()  # It ends when its pipe does.
        self.profile.cleanup()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            piece = self.process.stdout.read(1 << 20)
            if not piece:
                raise EOFError("Chromium has ended")
            self.unread += piece
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def resize(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def seen(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page: Path | str) -> None:
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri() if isinstance(page, Path) else page)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def each(self, selector: str, what: str = "textContent") -> list[Any]:
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{nodes}.map((node) => node.{what})"))

    def show(self, title: str) -> None:
        """Follows the link to a view, and waits for its pictures."""
        place = [text.rstrip("0123456789,") for text in self.each("nav a")].index(
            title.rstrip("0123456789,")
        )
        self.evaluate(f"""new Promise((done) => {{
            if (location.hash === '#{place}') return done();
            addEventListener('hashchange', () => done(), {{ once: true }});
            document.querySelectorAll('nav a')[{place}].click(); }})""")
        self.await_pictures()

    def await_pictures(self) -> None:
        self.evaluate("Promise.allSettled([...document.images].map((image) => image.decode()))")

    def drag(self, selector: str, across: int) -> None:
        box = self.evaluate(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()"
        )
        x, y = box["x"] + box["width"] / 4, box["y"] + box["height"] / 2
        for kind, shift in (("mousePressed", 0), ("mouseMoved", across), ("mouseReleased", across)):
            self.call(
                "Input.dispatchMouseEvent",
                type=kind,
                x=x + shift,
                y=y,
                button="left",
                buttons=1,
                clickCount=1,
            )

    def search(self, text: str) -> None:
        self.evaluate("document.querySelector('input').select()")
        self.call("Input.insertText", text=text)

    def choose(self, label: str, option: str) -> None:
        self.evaluate(f"""{{
            const list = [...document.querySelectorAll('label')]
                .find((one) => one.firstChild.data === {json.dumps(label)}).control;
            list.selectedIndex = [...list.options].map(({{ text }}) => text)
                .indexOf({json.dumps(option)});
            list.dispatchEvent(new Event('change')); }}""")

    def until(self, condition: str) -> None:
        self.evaluate(f"""new Promise((done) => {{
            const holds = () => {{ try {{ return {condition}; }} catch {{ return false; }} }};
            const look = () => (holds() ? done() : setTimeout(look, 20));
            setTimeout(look, 20); }})""")

    def click(self, text: str, within: str = "body") -> None:
        """The first button or link that starts with the text."""
        self.evaluate(f"""[...document.querySelectorAll({json.dumps(f"{within} :is(button, a)")})]
            .find((one) => one.textContent.startsWith({json.dumps(text)})).click()""")

    def press(self, *keys: str) -> None:
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def drop(self, file: Path) -> None:
        data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=kind, x=300, y=300, data=data)

    def download(self, text: str, within: str = "body") -> bytes:
        """What a click on that button saves."""
        with tempfile.TemporaryDirectory() as folder:
            self.call(
                "Browser.setDownloadBehavior",
                behavior="allowAndName",
                downloadPath=folder,
                eventsEnabled=True,
            )
            earlier = len(self.seen("Browser.downloadProgress"))
            self.click(text, within)
            while True:
                for event in self.seen("Browser.downloadProgress")[earlier:]:
                    if event["state"] == "completed":
                        return Path(folder, event["guid"]).read_bytes()
                self.receive()

    def faults(self, server: str = "file:") -> list[Any]:
        """Since the page was opened: errors, dialogs, and requests to anywhere else."""
        self.evaluate("0")
        urls = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return [
            *self.seen("Runtime.exceptionThrown"),
            *self.seen("Page.javascriptDialogOpening"),
            *(event for event in self.seen("Log.entryAdded") if event["entry"]["level"] == "error"),
            *(url for url in urls if not url.startswith((server, "data:", "blob:"))),
        ]
