import random

from cas.findings import lines, long_text
from cas.findings.lines import Source


def test_a_large_text_has_the_lines_and_the_diff_of_a_small_one(monkeypatch):
    chance = random.Random(1)
    parts = [b"a", b"b", b" ", b"\t", b"\n", b"\n", b"\r\n", b"\r"]

    def seen(old, new):
        before, after = Source(old), Source(new)
        views = (before.raw, before.bare)
        spans = [slice(None), slice(2, 9), slice(-3, None), slice(5, 2), slice(None, None, -2), slice(1, 99)]
        return [
            before.mapped_to(after).blocks,
            [(list(view), list(reversed(view)), [view[span] for span in spans]) for view in views],
            [view[at] for view in views for at in range(-len(view), len(view))],
        ]

    texts = [b"".join(chance.choices(parts, k=chance.randrange(80))) for _ in range(200)]
    pairs = [(text, text[:20] + chance.choice(parts) + text[25:]) for text in texts]
    expected = [seen(*pair) for pair in pairs]
    monkeypatch.setattr(long_text, "_LARGE", 0)
    monkeypatch.setattr(long_text, "_PIECE", 4)
    monkeypatch.setattr(lines, "_COMPARED_AT_ONCE", 3)
    assert [seen(*pair) for pair in pairs] == expected
