"""Code that a tool did not look at is neither repaired nor free of findings."""

import pytest

from tests.sandbox import audit, finding

TYPED = "def f(x: int) -> int:\n    return x + 'a'\n"


@pytest.mark.parametrize(
    ("tool", "text", "fate"),
    [
        ("mypy", "def f(x):\n    return x + 'a'\n", "unchecked"),
        ("mypy", "def f(x: str) -> str:\n    return x + 'a'\n", "repaired"),
        ("mypy", "def f(x):\n    return 1\n", "repaired"),
        (
            "pyright",
            "def f(x: int) -> int:\n    if not t.TYPE_CHECKING:\n        return x + 'a'\n",
            "unchecked",
        ),
    ],
)
def test_code_that_a_type_checker_now_skips_is_unchecked(folder, tool, text, fate):
    folder.write("a.py", TYPED)
    folder.project.create(audits=audit(finding(line=2, column=12, tool=tool), tool=tool))
    folder.write("a.py", text)
    assert [each.fate for each in folder.project.check(audits=audit(tool=tool)).fixed] == [fate]
