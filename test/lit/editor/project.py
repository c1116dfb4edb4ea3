# RUN: %in-workspace python3 %s
"""Flags come from the build, and a header is seen through a source that includes it."""

import json
from pathlib import Path

from client import COLUMN_READ, TRANSPOSE, Client, span, uri, write

kernel, launch = TRANSPOSE.replace("[32][32]", "[32][Width]").split("\n\n")
header = "#pragma once\n#include <cstdio>\n\ntemplate <int Width>\n" + kernel + "\n"
write("headers/tiles/kernel.cuh", b"\xef\xbb\xbf" + header.encode())
write("headers/all.h", '#include "tiles/kernel.cuh"\n')
write("src/other.cu", "int unrelated;\n")
write("src/main.cu", "#include <all.h>\n\n" + launch.replace("<<<", "<WIDTH><<<"))
write("build/includes.rsp", "-I../headers")
KERNEL = "headers/tiles/kernel.cuh"


def configure(width):
    write("build/compile_commands.json", json.dumps([
        {"directory": str(Path("build").absolute()), "file": f"../src/{name}.cu",
         "command": f"nvcc -arch=sm_90 --options-file includes.rsp -DWIDTH={width} "
                    f"-c ../src/{name}.cu -o {name}.o"} for name in ("other", "main")]))


configure(32)
with Client() as editor:
    [conflict] = editor.open(KERNEL)
    assert "32-way bank conflict reading 'tile' in 'transpose<32>'" in conflict["message"], conflict
    assert conflict["range"] == span(header, COLUMN_READ)
    assert editor.replace(KERNEL, "[Width]", "[Width + 1]") == []
    editor.close(KERNEL)
    assert editor.diagnostics(KERNEL) == []

    # A header that is not open gets its diagnostics from the source.
    assert editor.open("src/main.cu") == []
    assert editor.diagnostics(KERNEL)[0]["range"] == span(header, COLUMN_READ)

    # The source's unsaved text decides what is instantiated.
    editor.open(KERNEL)
    editor.type("src/main.cu", "<WIDTH>", "<WIDTH + 2>")
    assert editor.diagnostics(KERNEL)[0]["message"].startswith("2-way")

    configure(34)
    editor.notify("workspace/didChangeWatchedFiles",
                  changes=[{"uri": uri("build/compile_commands.json"), "type": 2}])
    assert editor.diagnostics(KERNEL)[0]["message"].startswith("4-way")

    # A source that the build does not know borrows the flags of one that it does.
    [conflict] = editor.open("src/new.cu", TRANSPOSE.replace("[32][32]", "[32][WIDTH]"))
    assert conflict["message"].startswith("2-way"), conflict

    # A conflict in a header's function shows at the array too.
    write("src/pick.h", "__device__ float pick(float (*from)[32]) { return from[threadIdx.x][0]; }")
    text = '#include "pick.h"\n' + TRANSPOSE.replace(COLUMN_READ, "pick(tile)")
    [conflict] = editor.open("src/caller.cu", text)
    assert conflict["range"] == span(text, "tile[32][32]"), conflict
    assert conflict["relatedInformation"][0]["location"]["uri"] == uri("src/pick.h")

    assert editor.open("src/plain.h", "Not CUDA, and nothing includes it.") == []
    assert len(editor.open("src/alone.cuh", TRANSPOSE)) == 1

Path("build/compile_commands.json").unlink()
with Client("--", "-arch=sm_80", "-Iheaders", "-DWIDTH=40") as editor:
    assert editor.open(KERNEL)[0]["message"].startswith("8-way")

with Client("-p", "missing") as editor:
    assert "missing/compile_commands.json" in editor.open("src/main.cu")[0]["message"]

# A client that can watch files is told which.
with Client(capabilities={"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}) \
        as editor:
    asked = editor.take(lambda each: each.get("method") == "client/registerCapability")
    [registration] = asked["params"]["registrations"]
    assert registration["method"] == "workspace/didChangeWatchedFiles"
    watchers = registration["registerOptions"]["watchers"]
    assert {"globPattern": "**/compile_commands.json"} in watchers
