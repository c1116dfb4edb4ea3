"""Prints a source that calls every function which nvcc declares by itself, from each side on which
nvcc allows it. Its arguments are nvcc's flags."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

DECLARATION = re.compile(r"([^;{}]*?)\b(\w+)\s*\(([^(){};]*)\)[^;{}()]*[;{]")
ATTRIBUTE = re.compile(r"__attribute__\s*\(\(((?:[^()]|\([^()]*\))*)\)\)|noexcept\s*\(\w*\)")
INTERNAL = re.compile(r"_impl|^__(internal|cuda|nvvm|[a-z0-9]+Atomic)")
TYPE_WORDS = {"int", "long", "short", "char", "unsigned", "signed", "float", "double", "const"}


def nvcc(source, *flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probes.cu").write_text(source)
        return subprocess.run(["nvcc", *sys.argv[1:], *flags, "probes.cu"], cwd=folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def type_of(parameter):
    words = re.findall(r"[\w:]+|\S", parameter.split("=")[0])
    is_named = len(words) > 1 and words[-1].isidentifier() and words[-1] not in TYPE_WORDS
    return " ".join(words[:-1] if is_named else words)


def probes():
    text = re.sub(r"(?m)^#.*", "", nvcc("", "-E"))
    text = ATTRIBUTE.sub(lambda found: f" @{found[1]} " if found[1] in ("host", "device") else "",
                         text)
    for head, name, parameters in DECLARATION.findall(text):
        if "@device" not in head or "template" in head or INTERNAL.search(name):
            continue
        types = [type_of(each) for each in parameters.split(",")
                 if each.strip() not in ("", "void")]
        declared = ", ".join(f"{each} a{number}" for number, each in enumerate(types))
        passed = ", ".join(f"a{number}" for number in range(len(types)))
        for side in "device", "host":
            if "@" + side in head:
                yield f"__{side}__ void {side}_{name}({declared}) {{ {name}({passed}); }}"


lines = sorted(set(probes()))
while rejected := set(re.findall(r"probes.cu\((\d+)\): error",
                                 nvcc("\n".join(lines), "-ptx", "-fdevice-syntax-only",
                                      "-Xcudafe=--error_limit=100000"))):
    lines = [each for number, each in enumerate(lines, 1) if str(number) not in rejected]
print("\n".join(lines))
