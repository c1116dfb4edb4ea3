# RUN: %in-workspace python3 %s %inputs
"""Opens the HTML report in Chromium, and checks what a reader would see."""

import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from client import TRANSPOSE, write

HOSTILE = "</pre><script>document.title = 'ran'</script><img src=x> {{summary}} &amp;"
NAME = "<i>&'.cu"
PROBE = """<!DOCTYPE html><iframe src="report.html" style="width: 400px" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
all('details').forEach(each => each.open = true);
const count = (cells, side) => new Set(cells.map(each => each.getBoundingClientRect()[side])).size;
document.body.textContent = JSON.stringify({
  title: page.title,
  text: page.body.innerText,
  headlines: all('summary b').map(each => each.innerText),
  maps: all('#finding-1 svg').map(each => [...each.querySelectorAll('.cell rect')])
      .map(cells => [count(cells, 'left'), count(cells, 'top')]),
  bars: all('td .bar').map(each => each.getBoundingClientRect().width),
  added: all('.added').map(each => each.innerText),
  foreign: all('script, img, link, i, [src], [href]:not([href^=\\'#\\'])').length,
  brokenLinks: all('a').filter(each => !page.querySelector(each.hash)).length,
  overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
})"></iframe>"""


def warpfit(*arguments, **variables):
    return subprocess.run(["warpfit", *arguments], capture_output=True, check=True,
                          env={**os.environ, **variables}).stdout


def view(report):
    write("report.html", report)
    write("probe.html", PROBE)
    shown = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--allow-file-access-from-files", "--user-data-dir=profile",
         *(["--no-sandbox"] if os.geteuid() == 0 else []),
         "--dump-dom", Path("probe.html").absolute().as_uri()],
        env={**os.environ, "TMPDIR": "/tmp"}, capture_output=True, text=True, check=True,
        timeout=200).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", shown, re.DOTALL)[1]))


declined = TRANSPOSE.replace("transpose", "cleared").replace("launch", "clear").replace(
    "[32][32]", "[32][34]").replace("__syncthreads();", "memset(tile, 0, 999);")
write(NAME, (declined + TRANSPOSE).replace("[32];", f"[32]; // {HOSTILE} \xe9").encode("latin-1"))
write("run.json", json.dumps({"sites": [
    {"kernel": "lookUp", "strategy": "duplicate", "launches": 1000, "planned_launches": 960,
     "plan_bytes": 2_500_000, "original_us": 300, "trials": [
         {"strategy": "duplicate", "predicted_us": 110, "measured_us": 100}]},
    {"kernel": HOSTILE, "strategy": "original", "launches": 3, "planned_launches": 0,
     "plan_bytes": 0}]}))
sources = [f"{sys.argv[1]}/lookup.cu", NAME, "--", "-arch=sm_90"]
stored = warpfit("check", "--format=json", *sources)
write("stored.json", stored)

page = view(warpfit("check", "--format=html", "--runtime-report=run.json", *sources))
assert page["headlines"] == ["32-way bank conflict reading 'tile' in 'transpose'",
                             "2-way bank conflict reading 'tile' in 'cleared'",
                             "irregular access to 'table' in 'lookUp'"], page
assert page["maps"] == [[1, 32], [32, 1]], "one column becomes one row"
assert any("bank conflicts */]; // " + HOSTILE in each for each in page["added"]), page
for words in (NAME, "2 sources: 2 fixable, 1 declined", "passed to 'memset'", "3.00×",
              "Plans served 960 of 1000 launches", "Measured for " + HOSTILE):
    assert words in page["text"], (words, page["text"])
assert page["text"].count("See the changes") == 2
assert page["title"] == "warpfit report"
assert not (page["foreign"] or page["brokenLinks"] or page["overflows"]), page

# A stored report has the same pictures, and no diffs.
again = view(warpfit("report", "stored.json", "--format=html", WARPFIT_REPORT="run.json"))
assert (again["headlines"], again["maps"], again["added"]) == (page["headlines"], page["maps"], [])
assert "3.00×" in again["text"]
assert json.loads(warpfit("report", "stored.json", "--format=json")) == json.loads(stored)

# A comparison draws each time as a bar.
for name, times in (("before.json", (400, 100)), ("after.json", (200, 100))):
    write(name, json.dumps({"version": 1, "kernels": [
        {"symbol": symbol, "launches": 1, "total_us": time}
        for symbol, time in zip((HOSTILE, "steady"), times)]}))
chart = view(warpfit("compare", "before.json", "after.json", "--format=html"))
assert [round(4 * each / chart["bars"][0]) for each in chart["bars"]] == [4, 2, 1, 1], chart
assert all(words in chart["text"] for words in (HOSTILE, "2.00×", "1.67×")), chart
assert chart["title"] == "warpfit comparison"
assert not (chart["foreign"] or chart["overflows"]), chart
