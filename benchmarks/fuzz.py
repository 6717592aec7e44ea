"""Coverage-guided fuzzing: `python -m benchmarks.fuzz reports|bundles|refs SCRATCH [LIBFUZZER OPTIONS]`.

Any input may be refused with an InputError. Anything else that is raised is a fault.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import atheris

from benchmarks.measuring import run

with atheris.instrument_imports(include=["cas"]):
    import cas
    from cas.history import refs
    from cas.readers import paths, reports
    from cas.readers.origin import Origin
    from cas.readers.sections import cutting, pieces, reading
    from cas.sharing import blocks, importing

    for format in reports.FORMATS.values():
        __import__(format.module)

Target = tuple[Callable[[bytes], object], list[bytes]]  # what to call, and sound inputs to start from


def _project(tree: Path) -> cas.Project:
    run("git", "init", "-q", cwd=tree)
    project = cas.open(tree)
    for step in range(3):
        (tree / "a.py").write_text("import os\n" * (step + 1) + "x: int = ''\n")
        project.create(
            f"step-{step}", audits=run("ruff", "check", "--output-format", "json", cwd=tree, ok=(1,))
        )
    return project


def _by_sections(data: bytes) -> cas.Audit | None:
    report = pieces.Pieces(data)
    with suppress(*reading.DOUBTS):
        layout = cutting.layout_of(report, None, Origin())
        return reading.Sections(report, layout, {}, "", lambda audit: None).audit()
    return None


def _reports(tree: Path) -> Target:
    def read(data: bytes) -> None:
        sections = _by_sections(data)
        try:
            audits = reports.read_report(data, "The report")
        except cas.InputError:
            assert sections is None, "the quick reader took what the plain one refuses"
            raise
        for audit in audits:
            paths.relocate(audit, str(tree), str(tree))

    _project(tree).close()
    tools = [
        ("ruff", "check", "--output-format", way)
        for way in ("json", "json-lines", "sarif", "concise", "full")
    ]
    tools += [("pylint", "--output-format", way, "a.py") for way in ("json", "json2")]
    tools += [("mypy", "a.py"), ("mypy", "--output", "json", "a.py"), ("cas", "findings", "--json")]
    xml = b'<checkstyle><file name="a"><error line="1" severity="error" message="m"/></file></checkstyle>'
    return read, [xml, *(run(*tool, cwd=tree, ok=tuple(range(32))) for tool in tools)]


def _bundles(tree: Path) -> Target:
    def read(data: bytes) -> None:
        with suppress(cas.InputError):
            importing.check_bundle(data)
        sealed = BytesIO()  # the checksums would stop nearly every mutation at the door
        writer = blocks.BlockWriter(sealed)
        writer.write(data)
        writer.finish()
        importing.check_bundle(sealed.getvalue())

    bundle, inside = BytesIO(), bytearray()
    _project(tree).export(output=bundle)
    reader = blocks.BlockReader(BytesIO(bundle.getvalue()))
    with suppress(blocks.UnsoundError):
        while True:
            inside += reader.take(1)
    return read, [bundle.getvalue(), bytes(inside)]


def _refs(tree: Path) -> Target:
    project = _project(tree)
    history, saved = project._begin(), project.latest()
    seeds = ["latest~1", "step-1~", saved.id, saved.hash[:6], "git:HEAD~2", "2026-01-15T10-30-00.250Z"]
    return lambda data: refs.resolve(history, data.decode(errors="surrogateescape")), list(
        map(str.encode, seeds)
    )


def main(name: str, scratch: str, *options: str) -> None:
    tree, corpus = Path(scratch) / "tree", Path(scratch) / "corpus"
    tree.mkdir()
    corpus.mkdir()
    target, seeds = {"reports": _reports, "bundles": _bundles, "refs": _refs}[name](tree)
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)

    def try_one(data: bytes) -> None:
        with suppress(cas.InputError):
            target(data)

    atheris.Setup([sys.argv[0], str(corpus), *options], try_one)
    atheris.Fuzz()


main(*sys.argv[1:])
