from itertools import product

import cas
from cas.history.filter_index import FilterIndex
from cas.history.filters import Filter


def test_the_index_gives_what_asking_about_every_finding_does():
    files = [None, "a.py", "a/b.py", "a/b/c.py", "ab/c.py", "a/[id]/c.py", "/abs/a.py"]
    kinds = product(["ruff", "eslint"], ["E1", "E12", "react/key", "ruff/x"], files)
    findings = [cas.Finding(tool, rule, "error", "m", file) for tool, rule, file in kinds]
    paths = [[], [""], ["a"], ["a", "a/b"], ["a*"], ["a/*.py", "ab"], ["a/[id]"], ["*/c.py"], ["/abs/?.py"]]
    rules = [
        [],
        ["E1"],
        ["E*"],
        ["react"],
        ["ruff/E1, react/*"],
        ["eslint/react"],
        ["ruff/*"],
        ["E1,"],
        ["ruff"],
    ]
    index = FilterIndex(findings)
    for its_paths, its_rules in product(paths, rules):
        chosen = Filter(paths=its_paths, rules=its_rules)
        assert index.among(chosen) == list(filter(chosen.chooses, findings))
