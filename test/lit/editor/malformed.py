"""A malformed or untimely message gets an error, and the server goes on."""
# RUN: python3 %s

import json
import re
import subprocess


def request(number, method):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": {}})


messages = [request(1, "textDocument/hover"), request(2, "initialize"), "[]", "{oops",
            "[" * 100_000, '{"id": 3}', request(4, "initialize"), request(5, "shutdown"),
            request(6, "textDocument/hover"), '{"jsonrpc": "2.0", "method": "exit"}']
sent = "".join(f"Content-Length: {len(each)}\r\n\r\n{each}" for each in messages)
output = subprocess.run(["warpfit-lsp"], input=sent.encode(), stdout=subprocess.PIPE, check=True,
                        timeout=60).stdout.decode()
answers = [json.loads(each) for each in re.split(r"Content-Length: \d+\r\n\r\n", output)[1:]]
codes = [(each["id"], each.get("error", {}).get("code")) for each in answers]
assert codes == [(1, -32002), (2, None), (None, -32600), (None, -32700), (None, -32700),
                 (3, -32600), (4, -32600), (5, None), (6, -32600)], codes
