"""What the matcher says about each kind of edit.

A mark such as `«text»` in a source is a finding at that place, and is taken out of the text.
"""

import re
import weakref

import pytest

from cas.findings import structure
from cas.findings.audited import AuditedFile, Trees
from cas.findings.collector import PausedCollector
from cas.findings.matching import match
from cas.findings.model import Rule

MARK = re.compile("«(?:([\\w-]+): )?(.*?)»")


def audited(path, marked, *, with_source=True):
    rows = []
    for number, line in enumerate(marked.split("\n"), 1):
        for mark in MARK.finditer(line):
            column = len(MARK.sub("", line[: mark.start()])) + 1
            rows.append((number, column, number, column + 1, Rule(mark[1] or "R", "error"), mark[2]))
    text = MARK.sub("", marked).encode()
    return AuditedFile(path, rows, text, lambda: text if with_source else None)


def matched(before, after, path="a.py", **options):
    """Each side is one file's text, or texts by path. As in an audit, only files with findings are given."""
    old, new = (
        {
            name: audited(name, text, **options)
            for name, text in (side if isinstance(side, dict) else {path: side}).items()
        }
        for side in (before, after)
    )
    trees = Trees(
        lambda name: old[name].read() if name in old else None,
        lambda name: new[name].read() if name in new else None,
        new.keys,
    )
    with_findings = ([file for file in side.values() if file.rows] for side in (old, new))
    return match(*with_findings, new.__contains__, old.__contains__, trees)


def new_and_fixed(*sides, **options):
    matching = matched(*sides, **options)
    return len(matching.arrived), len(matching.gone)


SAME, SWAPPED = (0, 0), (1, 1)

# A file's start, a function by name and statements, and its end.
LANGUAGES = {
    "a.py": ("", "def {}(path):\n{}\n", ""),
    "a.js": ("", "function {}(path) {{\n{}}}\n", ""),
    "a.ts": ("", "export const {} = (path: string) => {{\n{}}};\n", ""),
    "a.go": ("package a\n", "func {}(path string) {{\n{}}}\n", ""),
    "a.rs": ("", "fn {}(path: &str) {{\n{}}}\n", ""),
    "A.java": ("class A {\n", "void {}(String path) {{\n{}}}\n", "}\n"),
    "a.c": ("", "void {}(char *path) {{\n{}}}\n", ""),
    "a.cpp": ("", "void A::{}(std::string path) {{\n{}}}\n", ""),
    "a.rb": ("", "def {}(path)\n{}end\n", ""),
}
BAD = "«bad»evaluate(path, globals, locals)"
LOAD = ("header = read_header(path, strict)", "table = parse_table(header, limit)", BAD)


@pytest.fixture(params=LANGUAGES)
def path(request):
    return request.param


@pytest.fixture
def program(path):
    start, function, end = LANGUAGES[path]

    def write(**bodies):
        blocks = {name: "".join(f"    {line};\n" for line in body) for name, body in bodies.items()}
        return start + "".join(function.format(*each) for each in blocks.items()) + end

    return write


def test_a_repair_does_not_pay_for_an_equal_line_in_another_function(program, path):
    before = program(f=["one()", BAD], between=["two()"], g=["three()"])
    after = program(f=["one()"], between=["two()"], g=["three()", BAD])
    assert new_and_fixed(before, after, path) == SWAPPED


def test_nor_in_another_file(program, path):
    before = {path: program(f=["one()", BAD]), f"b/{path}": program(g=["two()"])}
    after = {path: program(f=["one()"]), f"b/{path}": program(g=["two()", BAD])}
    assert new_and_fixed(before, after) == SWAPPED


def test_nor_in_the_next_function(program, path):
    first, second = program(f=["one()", BAD], g=["two()"]), program(f=["one()"], g=[BAD, "two()"])
    assert new_and_fixed(first, second, path) == new_and_fixed(second, first, path) == SWAPPED


def test_nor_in_a_new_function_that_a_diff_takes_for_an_insertion(program, path):
    before, after = program(f=["one()", BAD]), program(f=["one()", "safe()"], g=["two()", BAD])
    assert new_and_fixed(before, after, path) == SWAPPED


@pytest.mark.parametrize("name", ["load", "renamed"])
def test_a_function_moves_to_another_file(program, path, name):
    before = {path: program(f=["one()"], load=LOAD), f"b/{path}": program(g=["two()"])}
    after = {path: program(f=["one()"]), f"b/{path}": program(g=["two()"], **{name: LOAD})}
    assert new_and_fixed(before, after) == SAME


def test_a_small_body_moves_only_under_its_name(program, path):
    def moved_as(name):
        before = {path: program(f=["one()"], small=[BAD]), f"b/{path}": program(g=["two()"])}
        after = {path: program(f=["one()"]), f"b/{path}": program(g=["two()"], **{name: [BAD]})}
        return new_and_fixed(before, after)

    assert (moved_as("small"), moved_as("other")) == (SAME, SWAPPED)


def test_a_body_is_split_out(program, path):
    before = program(f=["one()", BAD], g=["two()", "three()", "four()"])
    after = program(f=["one()", "helper(path)"], g=["two()", "three()", "four()"], helper=[BAD])
    assert new_and_fixed(before, after, path) == SAME


def test_a_copy_is_new_though_the_original_is_repaired(program, path):
    before = {path: program(load=LOAD)}
    after = {path: program(load=[*LOAD[:2], "safe()"]), f"b/{path}": program(load=LOAD)}
    assert new_and_fixed(before, after) == SWAPPED


def test_a_function_that_a_message_names_is_renamed(program, path):
    def named(name):
        return re.sub(rf"\b{name}\b", f"«`{name}` has no return type»{name}", program(**{name: LOAD}))

    assert new_and_fixed(named("load"), named("fetch"), path) == SAME


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "def f(@):\n    pass\n"),
        ("a.py", "def f():\n    @ = 1\n"),
        ("a.py", "def f():\n    for @ in x: pass\n"),
        ("a.ts", "function f(@: number) {\n  return 1;\n}\n"),
        ("a.js", "function f() {\n  const @ = 1;\n}\n"),
        ("a.go", "package a\nfunc f() {\n\t@ := 1\n}\n"),
        ("a.rs", "fn f() {\n    let @ = 1;\n}\n"),
        ("A.java", "class A {\n  void f(int @) {\n  }\n}\n"),
        ("a.c", "void f() {\n  int @;\n}\n"),
        ("a.rb", "def f\n  @ = 1\nend\n"),
        ("a.py", "def f():\n    print(@)\n    return @\n"),
    ],
)
def test_an_argument_or_variable_that_a_message_names_is_renamed(path, code):
    before, after = (code.replace("@", f"«`{name}` is bad»{name}") for name in ("count", "total"))
    assert new_and_fixed(before, after, path) == SAME


@pytest.mark.parametrize("message", ["`{}` imported but unused", "Unused import {}"])
@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "import @\n"),
        ("a.py", "def f():\n    import @\n"),
        ("a.py", "def f():\n    return @\n"),
        ("a.js", "import { @ } from 'node';\n"),
        ("a.rs", "use @;\n"),
    ],
)
def test_another_name_at_one_place_is_another_finding(path, code, message):
    def files(name):
        text = code.replace("@", f"«{message.format(name)}»{name}")
        return {path: text, f"b/{path}": text}

    assert new_and_fixed(files("os"), files("sys")) == (2, 2)


def test_a_rename_reaches_the_messages_of_other_files():
    def files(name):
        return {"a.py": f"def {name}(x):\n    return x\n", "b.py": f"a.«`{name}` is private»{name}(1)\n"}

    assert new_and_fixed(files("_load"), files("_fetch")) == SAME


def test_a_function_becomes_a_method():
    body = "def «no docstring»load({}«`path` has no type»path):\n    return «bad»eval(path)\n"
    other = "class A:\n    x = 1\n{}\n\ndef g():\n    one()\n    two()\n    three()\n"
    method = "".join(f"    {line}\n" for line in body.format("self, ").splitlines())
    assert new_and_fixed(other.format("") + body.format(""), other.format(method)) == SAME
    assert new_and_fixed(body.format(""), "class A:\n" + method) == SAME


def test_a_line_that_both_moves_and_changes_is_new():
    body = "def load(path):\n    " + "\n    ".join(LOAD) + "\n"
    after = {"a.py": "x = 1\n", "b.py": body.replace("locals", "locals, more, less")}
    assert new_and_fixed({"a.py": "x = 1\n" + body}, after) == SWAPPED


def test_a_formatter_rewraps_and_requotes():
    before = "test('a', () => { run(«bad»eval('x'), «`y` is undefined»y) })\n"
    after = 'test("a", () => {\n  run(\n    «bad»eval("x"),\n    «`y` is undefined»y,\n  );\n});\n'
    assert new_and_fixed(before, after, "a.js") == new_and_fixed(after, before, "a.js") == SAME


def test_imports_are_sorted_and_merged():
    before = "from z import «`z.b` unused»b\nimport «`os` unused»os\nfrom z import «`z.a` unused»a\n"
    after = "import «`os` unused»os\n\nfrom z import (\n    «`z.a` unused»a,\n    «`z.b` unused»b,\n)\n"
    assert new_and_fixed(before, after) == SAME


@pytest.mark.parametrize("with_source", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("No 'x' in type '{ a: 1; }'.", "No 'x' in type '{ a: 1; b: 2; }'.", SAME),
        ("No types for 'a'. '/ci/1/a.js' is 'any'", "No types for 'a'. '/home/me/p/a.js' is 'any'", SAME),
        ("No types for 'a'. 'C:\\ci\\a.js' is 'any'", "No types for 'a'. 'D:/p/a.js' is 'any'", SAME),
        ("Unused function argument: `a`", "The parameter `a` is never read", SAME),
        ("Do not use it [no-it]", "Do not use it", SAME),
        ("`f` is too complex (9 > 5)", "`f` is too complex (18 > 5)", SAME),
        ("'a' imported but unused", "'b' imported but unused", SWAPPED),
        ("Unused import a", "Unused import b", SWAPPED),
        ("No description of `a`", "No description of `a`, `b`", SWAPPED),
        ("Affected by CVE-2021-1", "Affected by CVE-2021-2", SWAPPED),
    ],
)
def test_a_message_changes_on_an_untouched_line(old, new, outcome, with_source):
    before, after = (f"x = 1\n«{message}»use(a, b)\n" for message in (old, new))
    assert new_and_fixed(before, after, with_source=with_source) == outcome


def test_partial_progress_is_the_same_finding():
    before = "«Function is missing a type annotation»def f(value):\n    pass\n"
    after = before.replace("»", " for one or more arguments»").replace("):", ") -> None:")
    assert new_and_fixed(before, after) == SAME


def test_a_definition_on_the_first_line_is_not_the_whole_file():
    before = "«untyped»def f(x):\n    return x\n"
    after = "«untyped»def g(y):\n    print(y)\ndef f(x: int) -> int:\n    return x\n"
    old, new = audited("a.py", before), audited("a.py", after)
    for file in (old, new):
        file.rows[0] = (1, 1, 0, 0, *file.rows[0][4:])
    assert len(match([old], [new]).arrived) == 1


def test_a_number_in_the_code_is_a_name():
    before, after = (f"x = 1\nwait(«No magic number: {number}»{number})\n" for number in (60, 1000))
    assert new_and_fixed(before, after) == SWAPPED


@pytest.mark.parametrize("name", ["m{}.py", "p{}/index.py"])
def test_60_look_alike_files_move_with_a_line_edited(name):
    text = "".join(f"line{number} = «bad»eval(x)\n" for number in range(8))
    before, after = (
        {f"{folder}/{name.format(number)}": f"{text}# {folder} {number}\n" for number in range(60)}
        for folder in ("old", "new")
    )
    matching = matched(before, after)
    assert (matching.arrived, matching.renamed) == ([], sorted(zip(before, after, strict=True)))


def test_a_file_is_split_in_three_and_merged_again():
    parts = {
        f"{name}.py": f"import «`{name}s` unused»{name}s\n\ndef {name}():\n    «bad»eval({name})\n"
        for name in ("red", "green", "blue")
    }
    imports, functions = zip(*(text.split("\n\n") for text in parts.values()), strict=True)
    whole = {"all.py": "\n".join([*imports, '"""More."""', "LIMIT = 1", "SIZE = 2", *functions])}
    assert new_and_fixed(whole, parts) == new_and_fixed(parts, whole) == SAME


@pytest.mark.parametrize("with_source", [True, False])
@pytest.mark.parametrize(
    "old", ["[warning] too long (length)", "too long [Error/length]", "length: too long"]
)
def test_a_finding_whose_rule_was_unknown_is_not_new(old, with_source):
    before, after = f"x\n«unknown: {old}»a\n", "x\ny\n«length: too long»a\n«other: too short»b\n"
    matching = matched(before, after, with_source=with_source)
    assert ([file.rows[at][0] for file, at in matching.arrived], matching.gone) == ([4], [])
    assert matching.kept[0][0].rows[0][4].id == "unknown"


def test_nothing_is_parsed_when_the_lines_account_for_every_finding(monkeypatch):
    monkeypatch.setattr(structure, "Structure", None)
    before = "def f():\n    «bad»eval(x)\n    «worse»exec(y, 1)\n    return\n"
    assert new_and_fixed(before, "import a\n" + before.replace("1", "2") + "«new: z»z\n") == (1, 0)


@pytest.mark.parametrize(("files", "is_sweeping"), [(49, False), (50, True)])
def test_a_sweeping_change_is_parsed_ahead_to_the_same_result(files, is_sweeping, caplog):
    caplog.set_level("DEBUG", "cas")
    text = "def first_{0}():\n    {1}\n\ndef second_{0}_{3}(x):\n    {2}\n"
    sides = (("«bad»eval(x)", "pass", "a"), ("pass", "«bad»eval(x)", "b"))
    before, after = ({f"{n}.py": text.format(f"{files}_{n}", *side) for n in range(files)} for side in sides)
    assert new_and_fixed(before, after) == (files, files)
    parsed = [each.msg for each in caplog.records if each.msg.startswith("Parsing")]
    assert {"in part" not in message for message in parsed} == {is_sweeping}


def test_following_a_line_tells_a_move_from_a_deletion():
    load = "def load(path):\n    " + "\n    ".join(LOAD) + "\n"
    before = {
        "a.py": f"def f():\n    «bad»eval(x)\ndef gone():\n    «bad»eval(y)\n{load}",
        "c.py": "«bad»eval(z)\n",
    }
    silenced = load.replace("«bad»", "").replace("locals)", "locals)  # noqa")
    after = {"a.py": "import ast\ndef f():\n    ast.parse(x)\n", "b.py": "\n" + silenced, "d.py": "eval(z)\n"}
    matching = matched(before, after)
    found = [matching.follow(file, file.rows[at][0]) for file, at in matching.gone]
    assert [each and (each.file.path, each.line, each.intact) for each in found] == [
        ("a.py", 3, False),
        None,
        ("b.py", 5, False),
        ("d.py", 1, True),
    ]


def test_a_function_that_takes_anothers_place_does_not_inherit_its_findings():
    code = "def {}():\n    # {}\n    try:\n        {}()\n    «bare»except:\n        pass\n"
    before = code.format("load", "May be missing", "read")
    assert new_and_fixed(before, code.format("save", "Best effort", "write")) == SWAPPED
    assert new_and_fixed(before, code.format("fetch", "May be missing", "read")) == SAME


def test_a_short_line_at_the_top_level_does_not_move_alone():
    before, after = "a = 1\n«bad»print(x)\nb = 2\nc = 3\n", "a = 1\nb = 2\nc = 3\n«bad»print(x)\n"
    assert new_and_fixed(before, after) == SWAPPED


def test_a_distinctive_run_of_lines_moves_between_functions():
    run = "".join(f"    {line}\n" for line in LOAD)
    code = "def f():\n    one()\n{}def g():\n    two()\n    three()\n    four()\n{}"
    assert new_and_fixed(code.format(run, ""), code.format("", run)) == SAME


def test_a_keyword_in_a_message_names_no_import():
    code = "«Do not import from above»from .. import {}\n"
    rest = "one = 1\ntwo = 2\n"
    assert new_and_fixed(rest + code.format("http"), code.format("ranges") + rest) == SWAPPED


def test_a_local_function_of_one_line_does_not_move_alone():
    code, local = "function {}() {{\n  one();\n{}}}\n", "  const run = (x) => «bad»eval(x);\n"
    before = {"a.js": code.format("f", local), "b.js": code.format("g", "")}
    after = {"a.js": code.format("f", ""), "b.js": code.format("g", local)}
    assert new_and_fixed(before, after) == SWAPPED


def test_a_word_that_is_swapped_on_a_moved_line_is_no_rename():
    body = "def load(path):\n    " + "\n    ".join(LOAD) + "\n"
    before = {"a.py": "x = 1\n" + body}
    assert new_and_fixed(before, {"a.py": "x = 1\n", "b.py": body.replace("locals", "request")}) == SWAPPED
    assert new_and_fixed(before, {"a.py": "x = 1\n", "b.py": body.replace("path", "file")}) == SAME


def test_a_like_line_on_the_other_side_of_kept_code_is_new():
    words = '"the form should be a dict or a list of pairs"'
    call = "        submit(response, form=123)\n"
    before = f"def test():\n    with raises(Error) as caught:\n{call}    check({words}, «comma»caught)\n"
    after = f"def test():\n    with raises(Error, {words}, «comma»strict):\n{call}"
    assert new_and_fixed(before, after) == SWAPPED


def test_a_matching_is_freed_without_the_garbage_collector():
    with PausedCollector():
        before = "class Freed:\n    def f(self):\n        «bad»eval(x, y)\n"
        matching = matched(before, before.replace("x, y)", "\n            x, y)"))
        source = weakref.ref(matching.kept[0][0].source)
        assert not matching.gone
        del matching
        assert source() is None
