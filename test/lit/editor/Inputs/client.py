"""A language client for the tests. They run in a folder of their own, which is the workspace."""

import json
import re
import select
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlparse

PATIENCE = 300
LAZY_EDITS = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}

TRANSPOSE = """\
__global__ void transpose(float *out, const float *in) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

void launch(float *out, const float *in) { transpose<<<1, dim3(32, 32)>>>(out, in); }
"""
COLUMN_READ = "tile[threadIdx.x][threadIdx.y]"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def uri(name):
    return Path(name).absolute().as_uri()


def units(text):
    return len(text.encode("utf-16-le")) // 2


def position(text, offset):
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": units(lines[-1])}


def span(text, part):
    start = text.index(part)
    return {"start": position(text, start), "end": position(text, start + len(part))}


def offset(text, at):
    lines = re.split("(?<=\n)", text)
    head = lines[at["line"]].encode("utf-16-le")[:2 * at["character"]].decode("utf-16-le")
    return sum(map(len, lines[:at["line"]])) + len(head)


def edited(text, edits):
    for edit in sorted(edits, key=lambda each: -offset(text, each["range"]["start"])):
        start, end = (offset(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Client:
    def __init__(self, *arguments, capabilities=LAZY_EDITS):
        self.server = subprocess.Popen(["warpfit-lsp", *arguments], bufsize=0,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received, self.texts, self.versions, self.requests = [], {}, {}, 0
        self.request("initialize", rootUri=uri("."), capabilities=capabilities)
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            return self.server.kill()
        self.request("shutdown")
        self.notify("exit")
        assert self.server.wait(PATIENCE) == 0

    def send(self, body):
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n" % len(body) + body)

    def notify(self, method, **params):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def ask(self, method, **params):
        self.requests += 1
        message = {"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}
        self.send(json.dumps(message).encode())
        return self.requests

    def take(self, is_wanted):
        """Removes and returns the first such message, waiting for it if need be."""
        while not any(map(is_wanted, self.received)):
            assert select.select([self.server.stdout], [], [], PATIENCE)[0], "the server is silent"
            left, body = int(self.server.stdout.readline().split()[1]) + 2, b""
            while len(body) < left:
                body += self.server.stdout.read(left - len(body))
            self.received.append(json.loads(body))
        found = next(filter(is_wanted, self.received))
        self.received.remove(found)
        return found

    def answer(self, number):
        return self.take(lambda each: each.get("id") == number and "method" not in each)

    def request(self, method, **params):
        return self.answer(self.ask(method, **params))["result"]

    def message(self):
        return self.take(lambda each: each.get("method") == "window/showMessage")["params"]

    def diagnostics(self, name):
        """The next that are about the latest version."""
        def is_wanted(each):
            return (each.get("method") == "textDocument/publishDiagnostics"
                    and each["params"]["uri"] == uri(name)
                    and each["params"].get("version") == self.versions.get(name))
        return self.take(is_wanted)["params"]["diagnostics"]

    def open(self, name, text=None):
        self.texts[name] = Path(name).read_bytes().decode("utf-8-sig") if text is None else text
        self.versions[name] = 1
        self.notify("textDocument/didOpen", textDocument={
            "uri": uri(name), "languageId": "cuda", "version": 1, "text": self.texts[name]})
        return self.diagnostics(name)

    def close(self, name):
        del self.texts[name], self.versions[name]
        self.notify("textDocument/didClose", textDocument={"uri": uri(name)})

    def edit(self, name, edits):
        self.versions[name] += 1
        changes = [{"range": each["range"], "text": each["newText"]} for each in reversed(edits)]
        self.notify("textDocument/didChange", contentChanges=changes,
                    textDocument={"uri": uri(name), "version": self.versions[name]})
        self.texts[name] = edited(self.texts[name], edits)

    def type(self, name, old, new):
        self.edit(name, [{"range": span(self.texts[name], old), "newText": new}])

    def replace(self, name, old, new):
        self.type(name, old, new)
        return self.diagnostics(name)

    def hover(self, name, part):
        found = self.request("textDocument/hover", textDocument={"uri": uri(name)},
                             position=span(self.texts[name], part)["start"])
        return found and found["contents"]["value"]

    def actions(self, name, part):
        return self.request("textDocument/codeAction", textDocument={"uri": uri(name)},
                            range=span(self.texts[name], part), context={"diagnostics": []})

    def action(self, name, part, title):
        [found] = [each for each in self.actions(name, part) if title in each["title"]]
        return found

    def fix(self, name, part, title):
        """Edits open files in the client, and the others on disk."""
        action = self.action(name, part, title)
        if "edit" not in action:
            action = self.request("codeAction/resolve", **action)
        later = {}
        for changed, edits in action["edit"]["changes"].items():
            path = Path(unquote(urlparse(changed).path))
            if (own := str(path.relative_to(Path.cwd()))) in self.texts:
                later[own] = edits
            else:
                write(path, edited(path.read_bytes().decode("utf-8-sig"), edits))
        for own, edits in later.items():
            self.edit(own, edits)
