# RUN: %in-workspace python3 %s
"""Code that does not compile yet, edits that overtake the analysis, and clients that misbehave."""

import os
import signal
import time
from pathlib import Path

from client import COLUMN_READ, TRANSPOSE, Client, span, uri, write


def children(process):
    return [int(each.parent.name) for each in Path("/proc").glob("[0-9]*/stat")
            if int(contents(each).rpartition(")")[2].split()[1]) == process]


def contents(stat):
    try:
        return stat.read_text()
    except OSError:
        return ") gone 0"


with Client() as editor:
    whole = "#include <vector>\n#define UNUSED 1\n" + TRANSPOSE
    assert len(editor.open("t.cu", whole)) == 1
    [worker] = children(editor.server.pid)

    for end in range(whole.index("__global__"), len(whole), 7):
        assert len(editor.replace("t.cu", editor.texts["t.cu"], whole[:end])) <= 1
    [note] = editor.replace("t.cu", editor.texts["t.cu"], whole.replace("threadIdx", "thread"))
    assert note["severity"] == 3 and "undeclared identifier 'thread'" in note["message"], note
    assert note["range"] == span(editor.texts["t.cu"], "thread")
    editor.replace("t.cu", editor.texts["t.cu"], whole)

    # Only the last of a burst is worth an answer, and a request waits for it.
    for number in range(1, 40):
        editor.type("t.cu", f"UNUSED {number}\n", f"UNUSED {number + 1}\n\n")
    assert "32-way" in editor.hover("t.cu", COLUMN_READ)
    [conflict] = editor.diagnostics("t.cu")
    assert conflict["range"] == span(editor.texts["t.cu"], COLUMN_READ)
    assert len(editor.received) < 20, editor.received
    assert children(editor.server.pid) == [worker], "the includes were parsed again"

    # Edits that the parsed includes cannot serve.
    [note] = editor.replace("t.cu", "<vector>", '"sizes.h"')
    assert "'sizes.h' file not found" in note["message"], note
    write("sizes.h", "#define WIDTH 33\n")
    assert editor.replace("t.cu", "[32][32]", "[32][WIDTH]") == []
    write("sizes.h", "#define WIDTH (32)\n")
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": uri("sizes.h"), "type": 2}])
    assert len(editor.diagnostics("t.cu")) == 1
    assert len(editor.replace("t.cu", "#define", "//" + "long " * 40_000 + "\n#define")) == 1

    # A fix is dropped when the client cancels it, or edits the text.
    action = editor.action("t.cu", COLUMN_READ, "best layout")
    number = editor.ask("codeAction/resolve", **action)
    editor.notify("$/cancelRequest", id=number)
    assert editor.answer(number)["error"]["code"] == -32800
    number = editor.ask("codeAction/resolve", **action)
    editor.replace("t.cu", "UNUSED", "SPARE")
    assert editor.answer(number)["error"]["code"] == -32801
    assert "edit" not in editor.request("codeAction/resolve", **action)
    assert "has changed" in editor.message()["message"]

    # The server outlives its workers.
    [note] = editor.replace("t.cu", "void launch", "#pragma clang __debug crash\nvoid launch")
    assert "crashed" in note["message"], note
    assert "32-way" in editor.replace("t.cu", "#pragma clang __debug crash", "")[0]["message"]
    os.kill(children(editor.server.pid)[0], signal.SIGKILL)
    while children(editor.server.pid):
        time.sleep(0.01)
    assert editor.replace("t.cu", "[WIDTH]", "[33]") == []

    editor.send(b"{not json")
    assert editor.answer(editor.ask("textDocument/rename"))["error"]["code"] == -32601
    assert editor.answer(editor.ask("textDocument/hover"))["error"]["code"] == -32602
    for name, line in ("never opened.cu", 0), ("t.cu", 10**6):
        assert editor.request("textDocument/hover", textDocument={"uri": uri(name)},
                              position={"line": line, "character": 10**6}) is None
    assert editor.request("codeAction/resolve", title="foreign") == {"title": "foreign"}

assert not list(Path(os.environ["TMPDIR"]).iterdir()), "temporary files are left"
