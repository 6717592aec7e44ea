"""Linters and type checkers for Python."""

from __future__ import annotations

from cas.readers.origin import Dialect
from cas.tools.silencer_forms import Form
from cas.tools.tool import SettingsFile, Tool, own_files, sections, words

_SOURCES = (".py", ".pyi")
_GIT_IGNORES = (".gitignore", ".ignore")
_MYPY_TARGETS = ("files", "packages", "modules")

# ruff and ty give one name to the errors of their parser and to those in a file that they go on to check:
# syntax that the target version lacks, and what CPython's compiler rejects.
_STILL_CHECKED = (
    r" on Python 3\.\d+ \(|syntax was (?:added|removed)|^duplicate (?:type )?parameter"
    r"|^(?:name capture|wildcard) .{0,200}unreachable|^multiple assignments to name|^mapping pattern checks"
    r"|^attribute name .{0,200} repeated|^alternative patterns bind|^assignment expression (?:cannot|within)"
    r"|^cannot (?:assign to|delete) `__debug__`|^starred assignment target must|^starred expression cannot"
    r"|expression cannot be used within a|^name `.{0,200}` (?:is|cannot)|^annotated name|^no binding for"
    r"|^nonlocal declaration|^cannot use an asynchronous comprehension|outside of an? (?:async|function)"
    r"|^`return` with value in async|only allowed at module level|^non default type parameter"
    r"|^multiple starred names|^duplicate keyword argument|^lazy .{0,30} not allowed"
)
_INVALID_SYNTAX = ("invalid-syntax", f"(?is)(?!.*?(?:{_STILL_CHECKED}))")
_FLAKE8_UNPARSED = (("E902", ""), ("E999", ""))
RUFF_UNPARSED = (_INVALID_SYNTAX, *_FLAKE8_UNPARSED)

_CODES = r"(?::\s*(?P<rules>[A-Z]+\d*(?:[,\s]+[A-Z]+\d+)*)\b)?"
_IN_BRACKETS = r"(?:\s*\[(?P<rules>[^\]]*)\])?"
_PYLINT = r"(?m)^[^#\n]*#.*\bpylint:"
_LISTED = r"\s*=\s*(?P<rules>[\w-]+(?:\s*,\s*[\w-]+)*)"
_NOQA = Form("noqa", rf"#\s*(?i:noqa)\b{_CODES}", "line")
_FILE_NOQA = Form("noqa", rf"^#\s*flake8\s*[:=]\s*(?i:noqa)\b{_CODES}", "file")
_NO_TYPE_CHECK = Form("no_type_check", r"^@(?:\w+\.)?no_type_check\b", "statement", attribute=True)
# Only mypy reads the rules after `type: ignore`. To the other type checkers it silences the whole line.
_TYPE_IGNORES = (
    Form("type: ignore", r"#\s*type:\s*ignore\b", "line"),
    Form("type: ignore", r"^#\s*type:\s*ignore\b", "head"),
    _NO_TYPE_CHECK,
)

_PYRIGHT = Tool(
    "pyright",
    settings=(*own_files("pyrightconfig.json"), *sections("pyproject.toml", "tool.pyright")),
    command=words("pyright --outputjson"),
    environment=(("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1"),),  # or its wrapper asks for the newest version
    everything=(),
    suffixes=_SOURCES,
    install="pip install pyright",
    flag="--outputjson",
    silent_with_flag=False,
    dialect=Dialect(
        all_clear=r"0 errors, 0 warnings, 0 (?:informations|notes)$",
        unread=r".{1,4096}?\.(?:pyi?|ipynb):\d+:\d+ - (?:error|warning|information|note): ",
    ),
    silencers=(
        *_TYPE_IGNORES,
        Form("pyright:", rf"#\s*pyright:\s*ignore\b{_IN_BRACKETS}", "line"),
        Form("pyright:", r"\b(?P<rules>report\w+)\s*=\s*(?:false|none)", "file", opens=r"#\s*pyright:"),
        Form(
            "pyright:",
            r"\b(?P<rules>report\w+)\s*=\s*(?:warning|information|hint)",
            "file",
            opens=r"#\s*pyright:",
            weakens=True,
        ),
        Form("pyright:", r"^#\s*pyright:\s*(?P<rules>basic|standard)\b", "file", aliases=True),
    ),
    steering=r"#\s*pyright:(?!\s*ignore)",
    unresolved=("reportMissingImports",),
    skips=("unreachable",),
)

TOOLS = (
    Tool(
        "ruff",
        settings=(*own_files(".ruff.toml ruff.toml"), *sections("pyproject.toml", "tool.ruff")),
        also_reads=(*_GIT_IGNORES, "pyproject.toml"),
        nested_settings=True,
        command=words("ruff check --no-fix --no-fix-only --output-format json"),
        # Its cache goes by a file's modification time, and so misses an edit that keeps that.
        environment=(("RUFF_NO_CACHE", "true"),),
        suffixes=(*_SOURCES, ".ipynb"),
        alone=True,
        picks_more=r"(?:include|extend-include|extension|extend) ",
        with_files=("--force-exclude",),
        no_edits=("--no-fix", "--no-fix-only"),
        install="pip install ruff",
        fix=words("ruff check --fix"),
        # `--select` would turn other rules off, and ruff would remove their `noqa` comments as unused.
        fix_rules=("--extend-select", "--fixable"),
        flag="--output-format json",
        dialect=Dialect(
            total=r"Found (?:(\d{1,15}) errors?|\d+ errors? \(\d+ fixed, (\d{1,15}) remaining\))\.$",
            all_clear=r"All checks passed!$",
        ),
        silent_with_flag=False,
        passes_over=r"(?m)^warning: Failed to lint (?P<file>.+?): (?P<message>.+)",
        unparsed=(*RUFF_UNPARSED, ("io-error", "")),
        silencers=(
            _NOQA,
            _FILE_NOQA,
            Form("noqa", rf"#\s*ruff\s*:\s*(?i:noqa)\b{_CODES}", "file"),
            Form("ruff:", rf"#\s*ruff\s*:\s*ignore{_IN_BRACKETS}", "statement"),
            Form("ruff:", rf"#\s*ruff\s*:\s*file-ignore{_IN_BRACKETS}", "file"),
            Form(
                "ruff:",
                rf"#\s*ruff\s*:\s*disable{_IN_BRACKETS}",
                "scope",
                rf"#\s*ruff\s*:\s*enable{_IN_BRACKETS}",
            ),
            Form("isort:", r"#\s*(?:ruff: )?(?P<rules>isort): ?skip_file", "file", aliases=True),
            Form(
                "isort:",
                r"#\s*(?:ruff: )?(?P<rules>isort): ?(?:skip\b|off)",
                "scope",
                r"isort: on",
                aliases=True,
            ),
        ),
        far_rules=words("INP001 I001 TID252 A005 N999"),
    ),
    Tool(
        "flake8",
        settings=(*own_files(".flake8"), *sections("setup.cfg tox.ini", "flake8")),
        command=words("flake8 --format default"),
        suffixes=(".py",),
        alone=True,
        picks_more="filename",
        distribution="flake8",
        install="pip install flake8",
        flag="--format default",
        unparsed=_FLAKE8_UNPARSED,
        silencers=(_NOQA._replace(in_strings=True), _FILE_NOQA),
        far_rules=(),
    ),
    Tool(
        "pycodestyle",
        suffixes=(".py",),
        alone=True,
        unparsed=_FLAKE8_UNPARSED,
        silencers=(Form("noqa", r"(?i)# noqa\b", "line"), Form("nopep8", r"(?i)# nopep8\b", "line")),
        far_rules=(),
    ),
    Tool(
        "pylint",
        settings=(
            *own_files("pylintrc pylintrc.toml .pylintrc .pylintrc.toml"),
            *sections("pyproject.toml", "tool.pylint"),
            *sections("setup.cfg tox.ini", "pylint"),
        ),
        command=words("pylint --output-format json2 --persistent n"),
        everything=None,  # it obeys no ignore file, so from `.` it would walk into a virtual environment
        suffixes=_SOURCES,
        distribution="pylint",
        install="pip install pylint",
        flag="--output-format json2",
        silent_with_flag=False,
        dialect=Dialect(all_clear=r"Your code has been rated at 10\.00/10", noise=r"\|[\w-]+ +\|"),
        statuses=range(2, 32, 2),  # a bit for each kind of message, but 1 is a fatal one and 32 wrong usage
        # It also pins a syntax error to each import of the broken module, in files that it does lint.
        unparsed=(("syntax-error", "(?!Cannot import)"), ("parse-error", ""), ("E0001", ""), ("F0010", "")),
        silencers=(
            Form(
                "pylint:",
                rf"{_PYLINT}\s*disable(?:-msg)?{_LISTED}",
                "scope",
                rf"\bpylint:\s*enable{_LISTED}",
                aliases=True,
            ),
            Form("pylint:", rf"{_PYLINT}\s*disable-next{_LISTED}", "next-line", aliases=True),
            Form("pylint:", rf"{_PYLINT}\s*(?:skip-file|disable-all)", "file"),
        ),
        steering=r"#.*pylint:\s*enable",
    ),
    Tool(
        "mypy",
        programs=("dmypy",),
        settings=(
            *own_files("mypy.ini .mypy.ini", targets=_MYPY_TARGETS),
            *sections("pyproject.toml", "tool.mypy", _MYPY_TARGETS),
            *sections("setup.cfg", "mypy", _MYPY_TARGETS),
        ),
        command=words("mypy --output json"),
        suffixes=_SOURCES,
        distribution="mypy",
        install="pip install mypy",
        flag="--output json",
        dialect=Dialect(
            total=r"Found (?P<errors>\d{1,15}) errors? in \d+ files? \(checked",
            failure=r"Found \d+ errors? in \d+ files? \(errors prevented further checking\)",
            all_clear=r"Success: no issues found in \d+ source files?$",
            noise=r"[^ ]+: note: ",
        ),
        silencers=(
            Form("type: ignore", rf"^#\s*type:\s*ignore\b{_IN_BRACKETS}", "line", aliases=True),
            *_TYPE_IGNORES[1:],
            Form("mypy:", r"\bignore[-_]errors\b(?!\s*=\s*[Ff]alse)", "file", opens="# mypy: "),
            Form(
                "mypy:",
                r'\bdisable[-_]error[-_]code\s*=\s*(?P<rules>"[^"]*"|[\w-]+)',
                "file",
                opens="# mypy: ",
                aliases=True,
            ),
            # Any other flag that loosens the checks, whose name stands in for the rules that it governs.
            Form(
                "mypy:",
                r"(?<![\w-])(?P<rules>(?:allow|no|implicit|ignore[-_]missing)[-_][\w-]+|[\w-]+(?=\s*=\s*[Ff]alse))",
                "file",
                opens="# mypy: ",
                aliases=True,
            ),
        ),
        unresolved=("import-not-found",),
        steering=r"# mypy: ",
        skips=("unannotated", "unreachable"),
    ),
    _PYRIGHT,
    _PYRIGHT._replace(
        name="basedpyright",
        former_names=("pyright",),
        dialect=None,
        settings=sections("pyproject.toml", "tool.basedpyright"),
        also_reads=("pyrightconfig.json", ".basedpyright/baseline.json"),
        # Without the mode, it rewrites a baseline file of its own when findings are fixed.
        command=words("basedpyright --outputjson --baselinemode discard"),
        install="pip install basedpyright",
    ),
    Tool(
        "ty",
        settings=(*own_files("ty.toml"), *sections("pyproject.toml", "tool.ty")),
        also_reads=(*_GIT_IGNORES, "pyproject.toml"),
        command=words("ty check --output-format gitlab"),
        everything=(),
        suffixes=(*_SOURCES, ".ipynb"),
        install="pip install ty",
        flag="--output-format gitlab",
        dialect=Dialect(total=r"Found (\d{1,15}) diagnostics?$", all_clear=r"All checks passed!$"),
        unparsed=(_INVALID_SYNTAX,),
        unresolved=("import-not-found", "unresolved-import"),
        silencers=(
            *_TYPE_IGNORES,
            Form("ty: ignore", rf"#\s*ty:\s*ignore\b{_IN_BRACKETS}", "nearest"),
            Form("ty: ignore", rf"#\s*ty:\s*ignore\b{_IN_BRACKETS}", "head"),
        ),
        skips=("unreachable",),
    ),
    Tool(
        "pyrefly",
        settings=(*own_files("pyrefly.toml"), *sections("pyproject.toml", "tool.pyrefly")),
        also_reads=_GIT_IGNORES,
        command=words("pyrefly check --output-format json"),
        everything=(),
        suffixes=(*_SOURCES, ".ipynb"),
        install="pip install pyrefly",
        flag="--output-format json",
        dialect=Dialect(
            findings=(
                r"(?P<severity>ERROR|WARN|INFO) (?P<file>[^:]+):(?P<line>\d+):(?P<column>\d+)"
                r"(?:-(?:(?P<end_line>\d+):)?(?P<end_column>\d+))?: (?P<message>.*) \[(?P<rule>[a-z-]+)\]",
            ),
            total=r"INFO (?P<errors>\d{1,15}) errors?\b",
            noise=r"INFO Checking ",
            unread=r"(?:ERROR|WARN) .* \[[a-z-]+\]$",
        ),
        unparsed=(("parse-error", ""),),
        unresolved=("missing-import",),
        silencers=(
            *_TYPE_IGNORES,
            Form(
                "pyrefly:",
                rf"#\s*pyrefly:\s*ignore(?!-){_IN_BRACKETS}",
                "nearest",
                aliases=True,
            ),
            Form("pyrefly:", rf"#\s*pyrefly:\s*ignore-errors{_IN_BRACKETS}", "file", aliases=True),
        ),
        skips=("unannotated", "unreachable"),
    ),
    Tool(
        "bandit",
        settings=(
            *own_files("bandit.yaml bandit.yml .bandit.yaml .bandit.yml", "--configfile"),
            SettingsFile("pyproject.toml", "tool.bandit", "--configfile"),
            SettingsFile(".bandit", option="--ini"),
        ),
        command=words("bandit --quiet --format json"),
        everything=None,
        suffixes=(".py",),
        alone=True,
        install="pip install bandit",
        flag="--format json",
        dialect=Dialect(noise=r"\[\w+\]\s+INFO\s|Working\.\.\.", unread=r"Run started:\d|>> Issue: \[B"),
        unparsed=(("skipped-file", ""),),
        silencers=(
            Form("nosec", r"#\s*nosec\b:?(?P<rules>(?:[\s,]*(?:B\d+|[a-z]+_\w+))*)", "line", aliases=True),
        ),
        far_rules=(),
    ),
    Tool(
        "vulture",
        settings=sections("pyproject.toml", "tool.vulture", ("paths",)),
        command=("vulture",),
        everything=None,
        suffixes=(".py",),
        install="pip install vulture",
        dialect=Dialect(
            findings=(
                r"(?P<file>.+?\.py):(?P<line>\d+): (?P<message>(?P<rule>unused [a-z]+|[a-z]+) .*)"
                r" \(\d+% confidence(?:, \d+ lines?)?\)",
                r'(?P<file>.+?\.py):(?P<line>\d+): (?P<message>.*) at ".*"',
            ),
        ),
        statuses=(1, 3),  # 1 for a file that does not parse, and before version 2.9 for any finding
        unparsed=(("unknown", ""),),
        silencers=(_NOQA._replace(aliases=True),),
    ),
)
