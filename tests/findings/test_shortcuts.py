"""Each quick way gives what the plain one does."""

import gc
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cas.findings.collector import PausedCollector
from cas.findings.lines import Source, source_of, words_in
from cas.findings.matching import AuditedFile, match
from cas.findings.model import FIXABLE, Rule, finding_of, findings_of
from cas.findings.pairing import Pairing
from cas.findings.parts import Code
from cas.findings.revision import Revision

RULES = [Rule("A", "error"), Rule("B", "info", "https://example.com/b", ("style", FIXABLE), suppressed=True)]
POSITION = st.integers(0, 9)
ROW = st.tuples(POSITION, POSITION, POSITION, POSITION, st.sampled_from(RULES), st.just("message"))
SOURCE = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"\n"]), max_size=12).map(b"".join).map(Source)


@given(st.text() | st.text(st.characters(max_codepoint=127)))
def test_words_are_those_that_a_pattern_finds(text):
    assert words_in(text.encode()) == re.findall(r"\w+", text)


@given(st.lists(ROW, min_size=1, max_size=3), st.sampled_from(["", "a.py"]))
def test_findings_from_columns_are_those_from_rows(rows, path):
    together = findings_of("lint", path, tuple(zip(*rows, strict=True)))
    one_by_one = [finding_of("lint", path, row) for row in rows]
    assert [(each, each.fixable) for each in together] == [(each, each.fixable) for each in one_by_one]


@given(SOURCE, SOURCE, st.integers(1, 14), st.integers(1, 14))
def test_the_kept_lines_of_a_stretch_are_those_that_map_forward(old, new, start, stop):
    lines, stretch = old.mapped_to(new), range(start, stop)
    assert list(lines.kept_among(stretch)) == [(at, now) for at in stretch if (now := lines.forward(at))]


KEYS = st.lists(st.integers(0, 4), max_size=8)


@given(KEYS, KEYS)
def test_equal_keys_pair_as_in_any_other_pass(old, new):
    quick, plain = Pairing(old, new), Pairing(old, new)
    quick.pair_equal(old, new)
    plain.pair(lambda key: key)
    assert quick.pairs == sorted(plain.pairs)
    assert (quick.left_old, quick.left_new) == (plain.left_old, plain.left_new)


@pytest.mark.parametrize(
    ("path", "old", "new", "is_plain"),
    [
        ("a.py", "def f():\n    a = 1\n    b = 2\n", "def f():\n    b = 2\n    c = 3\n", True),
        ("a.py", "x = 1\ndef f(): return 1\n", "x = 1\n", False),
        ("a.py", "x = 1\n", "x = 1\nclass A: pass\n", False),
        ("a.c", "void f(void)\n{\n  a();\n}\n", "void f(void)\n{\n  b();\n\n}\n", True),
        ("a.c", "void f(void)\n{\n  a();\n}\n", "void g(void)\n{\n  a();\n}\n", False),
        ("a.c", "typedef struct {\n  int x;\n} a;\n", "typedef struct {\n  int x;\n} b;\n", False),
        ("a.js", "x();\nconst f = () => 1;\n", "x();\n", False),
        ("a.txt", "a;\n", "b;\n", False),
    ],
)
def test_only_edits_to_statements_plainly_keep_the_definitions(path, old, new, is_plain):
    revision = Revision(Code(path, Source(old.encode())), Code(path, Source(new.encode())))
    assert revision.keeps_definitions == is_plain


def test_an_edited_statement_is_parsed_only_to_find_its_line(caplog):
    def file(path, statement, rule):
        text = f"def {path[0]}():\n    start()\n    {statement}\n    one()\n    stop()\n".encode()
        return AuditedFile(path, [(3, 5, 3, 9, Rule(rule, "error"), "bad")], text, lambda: text)

    old = [file("a.py", "eval(x)", "A"), file("b.py", "exec(x)", "B")]
    new = [file("a.py", "print(y, z)", "B"), file("b.py", "print(y, z)", "A")]
    caplog.set_level("DEBUG", "cas")
    matching = match(old, new)
    where = matching.follow(old[0], 3)
    assert (len(matching.gone), len(matching.arrived), where.file.path) == (2, 2, "a.py")
    assert "Parsing" not in caplog.text
    assert (where.line, where.intact) == (3, False)
    assert "Parsing a.py" in caplog.text


def test_threads_share_no_source():
    mine = source_of(b"a\n")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(source_of, b"a\n").result() is not mine
    assert source_of(b"a\n") is mine


LATE_THREAD = """
import threading
from cas.findings.matching import AuditedFile, match
from cas.findings.model import Rule

def side(name):
    texts = {f"{at}.py": f"def {name}{at}():\\n    eval(x, y)\\n".encode() for at in range(60)}
    row = (2, 5, 2, 9, Rule("A", "error"), "bad")
    return [AuditedFile(path, [row], text, lambda text=text: text) for path, text in texts.items()]

def compare():
    threading.main_thread().join()
    print(len(match(side("old"), side("new")).kept))

threading.Thread(target=compare).start()
"""


def test_a_sweeping_change_is_compared_after_the_main_thread_has_ended():
    done = subprocess.run([sys.executable, "-c", LATE_THREAD], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("60\n", "")


def test_the_collector_is_left_as_it_was_found():
    with pytest.raises(ZeroDivisionError), PausedCollector():  # noqa: PT012
        with PausedCollector():
            pass
        assert not gc.isenabled()
        raise ZeroDivisionError
    assert gc.isenabled()
