# RUN: %in-workspace python3 %s %inputs
# RUN: same-results original.cu fixed.cu %flags
"""Each quick fix stores what it names. What only a build fixes is shown as a diff."""

import sys
from pathlib import Path
from urllib.parse import unquote, urlparse

from client import COLUMN_READ, LAZY_EDITS, TRANSPOSE, Client, write

MARK = "/* warpfit: avoids bank conflicts */"
HELPER = """#pragma once

__device__ int pick(const int *from, int at) { return from[at]; }
"""
SOURCE = """#include "harness.h"
#include "helper.cuh"

__global__ void turn(int *out, const int *in) {
    __shared__ int first[32 * 32];
    __shared__ int second[32][32];
    const int x = threadIdx.x, y = threadIdx.y;
    first[x + 32 * y] = second[y][x] = in[y * 32 + x];
    __syncthreads();
    out[y * 32 + x] = second[x][y] + pick(first, x * 32 + y);
}

__global__ void lookUp(int *out, const int *table, const int *keys) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[keys[i]];
}

int main() {
    int *out = deviceArray<int>(), *table = deviceArray<int>(),
        *keys = deviceArray<int>(Items, Items);
    turn<<<1, dim3(32, 32)>>>(out, table);
    print("turn", out);
    for (int round = 0; round < 6; ++round) {
        lookUp<<<Items / 64, 64>>>(out, table, keys);
        print("lookUp", out);
    }
}
"""


def titles(name, part):
    return [each["title"] for each in editor.actions(name, part)]


def preview(name, part):
    command = editor.action(name, part, "Show how a build")["command"]
    editor.request("workspace/executeCommand", command=command["command"],
                   arguments=command["arguments"])
    shown = editor.take(lambda each: each.get("method") == "window/showDocument")
    return Path(unquote(urlparse(shown["params"]["uri"]).path)).read_text()


write("helper.cuh", HELPER)
write("original.cu", SOURCE)
write("fixed.cu", "Only the editor has the text.")
with Client("--", "-arch=sm_90", "-I" + sys.argv[1],
            capabilities=LAZY_EDITS | {"window": {"showDocument": {"support": True}}}) as editor:
    editor.open("fixed.cu", SOURCE)
    assert titles("fixed.cu", "__syncthreads") == []
    assert titles("fixed.cu", "second[x][y]") == [
        "Give 'second' the best layout (1056 → 64 wavefronts, 128 extra bytes)",
        "Give 'second' an XOR swizzle (1056 → 64 wavefronts)",
        "Store all of warpfit's fixes for this file",
        "Turn warpfit off for 'second'"]

    assert "+    out[y * 32 + x] = second[x][y] + pick_warpfit(" in preview("fixed.cu", "first[32")
    assert "lookUp_warpfit" in preview("fixed.cu", "table[keys[i]]")
    assert editor.texts["fixed.cu"] == SOURCE and Path("helper.cuh").read_text() == HELPER

    editor.fix("fixed.cu", "second[x][y]", "Store all")
    widened = SOURCE.replace("second[32][32]", f"second[32][32 + 1 {MARK}]")
    assert editor.texts["fixed.cu"] == widened
    [said] = [each["message"] for each in editor.replace("fixed.cu", "[x][y]", "[x][31 - x]")
              if "second" in each["message"]]
    assert "no longer suits its accesses" in said, said
    editor.fix("fixed.cu", "second[x][31 - x]", "Take warpfit's stored changes out")
    editor.replace("fixed.cu", "[x][31 - x]", "[x][y]")
    assert editor.texts["fixed.cu"] == SOURCE

    editor.fix("fixed.cu", "second[x][y]", "XOR")
    assert "second.write()[y][x] = in" in editor.texts["fixed.cu"]
    assert "warpfit --cflags" in editor.message()["message"]
    write("fixed.cu", editor.texts["fixed.cu"])

    # A stored copy of a kernel does not compile, and can be taken out all the same.
    released = Path(sys.argv[1], "../stored/Inputs/released/textbook.cu").read_text()
    write("check.h", "")
    assert "warpfit restore" in editor.open("released.cu", released)[0]["message"]
    editor.fix("released.cu", "#include", "Take warpfit's stored changes out")
    assert "warpfit" not in editor.texts["released.cu"]

    text = TRANSPOSE.replace("  __shared__", "\t/* 🙂 */ __shared__").replace("\n", "\r\n")
    editor.open("plain/unsaved.cu", text)
    editor.fix("plain/unsaved.cu", COLUMN_READ, "Turn warpfit off")
    assert editor.texts["plain/unsaved.cu"] == text.replace("\t", "\t// warpfit: off\r\n\t")
    assert editor.diagnostics("plain/unsaved.cu") == []

    # Only a compile can tell that the index arithmetic costs more than it saves.
    editor.received.clear()
    editor.open("plain/cheap.cu", Path(sys.argv[1], "../banks/vetoes.cu").read_text())
    action = editor.action("plain/cheap.cu", "table[2 * threadIdx.x]", "best layout")
    assert "edit" not in editor.request("codeAction/resolve", **action)
    assert "[no-gain]" in editor.message()["message"]

# A client that cannot resolve an action gets its edit at once.
with Client(capabilities={}) as editor:
    editor.open("plain/unsaved.cu", text)
    editor.fix("plain/unsaved.cu", COLUMN_READ, "best layout")
    assert editor.texts["plain/unsaved.cu"] == text.replace("[32][32]", f"[32][32 + 1 {MARK}]")
