import os
import shlex
from pathlib import Path

import lit.formats

suite, runner = globals()["config"], globals()["lit_config"]
here = Path(__file__).parent

# The longest test builds the whole project.
runner.maxIndividualTestTime = 1800

suite.name = "warpfit"
suite.suffixes = [".cu", ".py", ".test"]
suite.excludes = ["Inputs", "lit.cfg.py"]
suite.test_source_root = str(here)
suite.test_format = lit.formats.ShTest(execute_external=True)
suite.environment["PATH"] = os.pathsep.join(
    [f"{suite.build_root}/bin", str(here), *suite.tool_folders, os.environ["PATH"]])
suite.environment["CUDA_ON_CPU_NO_WAITS"] = "1"
suite.environment["WARPFIT_CACHE"] = f"{suite.build_root}/test/cache"
suite.environment["TEST_BUNDLE"] = runner.params.get("bundle", "")

suite.environment["PYTHONPATH"] = str(here / "editor/Inputs")

suite.substitutions += [
    # The empty database hides warpfit's own, which lies further up.
    ("%in-workspace", "rm -rf %t && mkdir -p %t/tmp %t/work && cd %t/work && "
                      "echo [] > ../compile_commands.json && env TMPDIR=%t/tmp"),
    ("%rewrite", "warpfit rewrite %s -o %t.cu"),
    ("%mutate", f"python3 {shlex.quote(str(here / 'vet/Inputs/mutate.py'))}"),
    ("%flags", f"-arch=sm_90 -O3 -I{shlex.quote(str(here / 'Inputs'))}"),
    # Without its comments, a rewritten test cannot match its own CHECK lines.
    ("%code", "sed 's|//.*||'"),
    ("%inputs", shlex.quote(str(here / "Inputs"))),
    ("%build", shlex.quote(suite.build_root)),
    ("%root", shlex.quote(str(here.parent.parent))),
]
