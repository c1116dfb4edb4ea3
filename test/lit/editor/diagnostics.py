# RUN: %in-workspace python3 %s
"""What the server shows follows the unsaved text."""

from client import COLUMN_READ, TRANSPOSE, Client, span, uri, write

write("t.cu", "saved long ago")
with Client() as editor:
    [conflict] = editor.open("t.cu", TRANSPOSE)
    assert conflict["range"] == span(TRANSPOSE, COLUMN_READ), conflict
    assert conflict["severity"] == 2 and conflict["source"] == "warpfit"
    assert "32-way bank conflict reading 'tile'" in conflict["message"]
    assert "from 1056 to 64" in conflict["message"]
    assert conflict["relatedInformation"][0]["location"]["range"] == span(TRANSPOSE, "tile")

    hints = editor.request("textDocument/inlayHint", textDocument={"uri": uri("t.cu")},
                           range=span(TRANSPOSE, TRANSPOSE))
    assert [(each["position"], each["label"]) for each in hints] == [
        (span(TRANSPOSE, "tile[threadIdx.y][threadIdx.x]")["end"], "1-way"),
        (span(TRANSPOSE, COLUMN_READ)["end"], "32-way")], hints

    for place in "tile[32]", COLUMN_READ:
        picture = editor.hover("t.cu", place)
        assert "before: 32 wavefronts" in picture and "after: 1 wavefront" in picture, picture
        assert "1 0" + "." * 31 + "   0123456789abcdefghijklmnopqrstuv" in picture
    assert editor.hover("t.cu", "__syncthreads") is None

    assert editor.replace("t.cu", "[32][32]", "[32][33]") == []
    assert "no conflict" in editor.hover("t.cu", "tile[32]")
    [conflict] = editor.replace("t.cu", "[32][33]", "[32][34]")
    assert conflict["message"].startswith("2-way")

    # A write is underlined too, and so is every further conflict.
    found = editor.replace("t.cu", "tile[threadIdx.y][threadIdx.x] =", "tile[threadIdx.x][1] +=")
    assert [each["range"] for each in found] == [
        span(editor.texts["t.cu"], part) for part in ("tile[threadIdx.x][1]", COLUMN_READ)], found

    # A declined array says why.
    found = editor.replace("t.cu", "  __syncthreads();", "  memset(tile, 0, 4096);")
    assert {each["severity"] for each in found} == {3}
    assert "passed to 'memset'" in found[0]["message"]

    editor.close("t.cu")
    assert editor.diagnostics("t.cu") == []

    # The file need not exist, and the editor counts lines whatever #line says.
    text = "\n#line 500\n" + TRANSPOSE.replace("  out[", "  /* größe 🙂 */\tout[")
    text = text.replace("\n", "\r\n")
    [conflict] = editor.open("new file é.cu", text)
    assert conflict["range"] == span(text, COLUMN_READ), conflict
    assert editor.replace("new file é.cu", COLUMN_READ, "tile[threadIdx.y][threadIdx.x]") == []
