"""Each quick way gives what the plain one does."""

import gc
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cas.findings.collector import PausedCollector
from cas.findings.lines import Source, words_in
from cas.findings.model import FIXABLE, Rule, finding_of, findings_of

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


def test_the_collector_is_left_as_it_was_found():
    with pytest.raises(ZeroDivisionError), PausedCollector():  # noqa: PT012
        with PausedCollector():
            pass
        assert not gc.isenabled()
        raise ZeroDivisionError
    assert gc.isenabled()
