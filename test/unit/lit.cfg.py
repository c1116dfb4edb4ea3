import lit.formats

suite = globals()["config"]
suite.name = "unit"
suite.test_source_root = suite.test_exec_root
suite.test_format = lit.formats.GoogleTest(".", "-tests")
