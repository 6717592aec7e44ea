from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from cas.findings.lines import Source
from cas.findings.structure import Structure

SAMPLES = {
    "a.py": (
        """\
class A:
    @cached
    def f(self):
        x = "# no"  # yes
    def g(self): pass
""",
        [("A", 1, 5), ("A.f", 2, 4), ("A.g", 5, 5)],
        [("@cached", 2, (3, 4)), ("# yes", 4, (4, 4))],
    ),
    "a.js": (
        """\
export const f = () => "// no";
// yes
test("it works", () => {
  [1].map((x) => {
    return /\\/* no/;
  });
});
class A {
  g() {}
}
""",
        [("f", 1, 1), ("test itworks", 3, 7), ("A", 8, 10), ("A.g", 9, 9)],
        [("// yes", 2, (3, 7))],
    ),
    "a.ts": (
        """\
interface I {
  x: `// no`;
}
export function f<T>(x: T) {
  return <T>x; /* yes */
}
""",
        [("I", 1, 3), ("f", 4, 6)],
        [("/* yes */", 5, (5, 5))],
    ),
    "a.tsx": ("const View = memo(() => {\n  return <p>// no</p>;\n});\n", [("View", 1, 3)], []),
    "a.go": (
        """\
package a
type P struct{}
//nolint
func (p P) String() string {
	return `// no`
}
""",
        [("P", 2, 2), ("P String", 4, 6)],
        [("//nolint", 3, (4, 6))],
    ),
    "a.rs": (
        """\
mod other;
impl Show for P {
    #[allow(unused)]
    // yes
    fn show() {
        "#[no]";
    }
}
""",
        [("Show P", 2, 8), ("Show P.show", 5, 7)],
        [("#[allow(unused)]", 3, (5, 7)), ("// yes", 4, (5, 7))],
    ),
    "A.java": (
        """\
class A {
  @SuppressWarnings("all")
  void f() {
    String s = "@No";
  }
}
""",
        [("A", 1, 6), ("A.f", 2, 5)],
        [('@SuppressWarnings("all")', 2, (2, 5))],
    ),
    "a.c": (
        "#pragma once\nstatic char *f(struct P p) {\n  return 0; // yes\n}\n",
        [("f", 2, 4)],
        [("#pragma once", 1, (2, 4)), ("// yes", 3, (3, 3))],
    ),
    "a.cpp": (
        "class A {\n  int &f() { return x; }\n};\ntemplate <class T>\nvoid A::g() {\n}\n",
        [("A", 1, 3), ("A.f", 2, 2), ("A::g", 4, 6)],
        [],
    ),
    "a.rb": (
        'class A\n  # yes\n  def f\n    if x\n      " # no"\n    end\n  end\nend\n',
        [("class A", 1, 7), ("class A.def f", 3, 6)],
        [("# yes", 2, (3, 6))],
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "utf-8-sig")])
def test_definitions_and_remarks(path, newline, encoding):
    text, definitions, remarks = SAMPLES[path]
    structure = Structure(path, Source(text.replace("\n", newline).encode(encoding)))
    assert [(each.full_name, each.start, each.end) for each in structure.definitions] == definitions
    assert [(each.text, each.line, each.subject) for each in structure.remarks] == remarks


def test_a_line_belongs_to_the_innermost_definition():
    structure = Structure("a.py", Source(b"import a\nclass A:\n  def f():\n    pass\n  x = 1\ny = 2\n"))
    holders = [structure.holder(line) for line in range(8)]
    assert [each and each.name for each in holders] == [None, None, "A", "f", "f", "A", None, None]


def spans(text, path="a.py"):
    structure = Structure(path, Source(text.encode()))
    return [(each.full_name, each.start, each.end) for each in structure.definitions]


def test_a_piece_that_was_parsed_before_gets_its_new_lines():
    piece = "@final\nclass A:\n    def f(self):\n        pass\n"
    assert spans(f"import a\n\n{piece}") == [("A", 3, 6), ("A.f", 5, 6)]
    assert spans(f"def g():\n    pass\n\n\n{piece}") == [("g", 1, 2), ("A", 5, 8), ("A.f", 7, 8)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'def f():\n    return """\n\ndef g():\n    pass\n\nx"""\n'),
        ("a.js", "function f() {\n  /*\n\nfunction g() {}\n\nx */\n}\n"),
        ("a.ts", "function f() {\n  return `\n\nfunction g() {}\n\nx`\n}\n"),
    ],
)
def test_code_at_the_margin_of_a_string_or_comment_defines_nothing(path, text):
    assert spans(text, path) == [("f", 1, 7)]


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("is_started", [True, False])
def test_parsing_ahead_finds_the_same_whether_or_not_a_thread_got_to_it(path, is_started):
    text, definitions, remarks = SAMPLES[path]
    structure, go = Structure(path, Source(text.encode())), Event()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(go.wait)
        structure.parse_ahead(pool)
        pool.shutdown(wait=False, cancel_futures=not is_started)
        go.set()
    assert [(each.full_name, each.start, each.end) for each in structure.definitions] == definitions
    assert [(each.text, each.line, each.subject) for each in structure.remarks] == remarks
