"""Linters for shell scripts, YAML, workflows, Markdown and code in any language."""

from __future__ import annotations

from cas.readers.origin import Dialect
from cas.tools.silencer_forms import Form
from cas.tools.tool import Tool, own_files, sections, words

_PLACE = r":(?P<line>\d+):(?P<column>\d+): "
_SHELLCHECK = r"^#\s*shellcheck\s.*?\bdisable=(?P<rules>[\w,-]+)"
_YAML_RULES = r"(?P<rules>(?: rule:\S+)*)\s*$"
_MARKDOWN = r"(?i)^<!--\s*markdownlint-{}(?P<rules>\s[^>]*?)?-->"

TOOLS = (
    Tool(
        "semgrep",
        aliases=("Semgrep OSS", "Semgrep PRO"),
        # Only a project's own rules are run, because any others are downloaded.
        settings=own_files(".semgrep.yml .semgrep.yaml semgrep.yml semgrep.yaml", "--config"),
        also_reads=(".semgrepignore", ".gitignore"),
        command=words("semgrep scan --json --quiet --metrics off --disable-version-check"),
        version=("--disable-version-check", "--version"),
        install="pip install semgrep",
        flag="--json",
        dialect=Dialect(unread=r"\W+\d+ (?:Blocking )?Code Findings?\W*$|\d+\u2506 "),
        unparsed=(("skipped-file", ""),),
        silencers=(
            Form(
                "nosem",
                r"(?i)(?<!\w)nosem(?:grep)?\b(?:[:=]\s*(?P<rules>[\w.-]+(?:,\s*[\w.-]+)*))?",
                "nearest",
                in_strings=True,
            ),
        ),
        far_rules=(),
    ),
    Tool(
        "codespell",
        settings=(
            *own_files(".codespellrc"),
            *sections("pyproject.toml", "tool.codespell"),
            *sections("setup.cfg", "codespell"),
        ),
        command=("codespell",),
        everything=None,
        alone=True,
        install="pip install codespell",
        fix=words("codespell --write-changes"),
        dialect=Dialect(
            findings=(r"(?P<file>[^:]+)(?::(?P<line>\d+))?: (?P<message>\S+ ==> .*)",),
            rule="misspelling",
            noise=r"Used config files:|\d+: \S+$",
        ),
        statuses=(65,),
        silencers=(
            # These may name words to pass over, but no rules.
            Form("codespell:", r"\bcodespell:ignore(?![\w-])", "line", in_strings=True),
            Form("codespell:", r"\bcodespell:ignore-next-line\b", "next-line"),
        ),
        far_rules=(),
    ),
    Tool(
        "shellcheck",
        settings=own_files(".shellcheckrc shellcheckrc"),
        nested_settings=True,
        command=words("shellcheck --format json1"),
        everything=None,
        suffixes=(".sh", ".bash", ".ksh"),
        install="install shellcheck with your system's package manager",
        flag="--format json1",
        dialect=Dialect(
            findings=(
                r"(?P<file>.+?)"
                + _PLACE
                + r"(?P<severity>error|warning|note): (?P<message>.*) \[(?P<rule>SC\d+)\]",
            ),
            unread=r"In .* line \d+:$",
        ),
        unparsed=(("SC1072", ""), ("SC1073", ""), ("SC1009", "")),
        silencers=(
            Form("shellcheck", _SHELLCHECK, "statement", aliases=True),
            Form("shellcheck", _SHELLCHECK, "head", aliases=True),
        ),
        steering=r"^#!|#\s*shellcheck\s+(?:shell|enable)=",
        far_rules=words("SC1090 SC1091 SC2034 SC2154"),
    ),
    Tool(
        "yamllint",
        settings=own_files(".yamllint .yamllint.yaml .yamllint.yml"),
        also_reads=(".gitignore", ".yamlignore"),
        command=words("yamllint --format parsable"),
        suffixes=(".yaml", ".yml", ".yamllint"),
        alone=True,
        picks_more=r"yaml-files|extends (?!default$|relaxed$)",
        install="pip install yamllint",
        flag="--format parsable",
        dialect=Dialect(
            findings=(
                r"(?P<file>.+?)"
                + _PLACE
                + r"\[(?P<severity>error|warning)\] (?P<message>.*) \((?P<rule>[a-z-]+)\)",
            ),
            unread=r"\d+:\d+ +(?:error|warning) +.* \([a-z-]+\)$",
        ),
        unparsed=(("syntax", ""),),
        statuses=(1, 2),  # 2 is for warnings alone, under `--strict`
        silencers=(
            Form("yamllint", rf"^# yamllint disable-line{_YAML_RULES}", "nearest"),
            Form(
                "yamllint",
                rf"^# yamllint disable{_YAML_RULES}",
                "region",
                rf"^# yamllint enable{_YAML_RULES}",
            ),
            Form("yamllint", r"^#\s*yamllint disable-file\s*$", "head"),
        ),
        far_rules=(),
    ),
    Tool(
        "actionlint",
        settings=own_files(".github/actionlint.yaml .github/actionlint.yml"),
        command=("actionlint", "-format", "{{json .}}"),
        everything=(),
        suffixes=(".yaml", ".yml"),
        install="go install github.com/rhysd/actionlint/cmd/actionlint@latest",
        flag="-format '{{json .}}'",
        dialect=Dialect(
            findings=(r"(?P<file>.+?\.ya?ml)" + _PLACE + r"(?P<message>.*) \[(?P<rule>[a-z-]+)\]",),
            severity="error",
        ),
        unparsed=(("syntax-check", "could not parse as YAML"),),
        # It has none of its own, but it runs ShellCheck on each script.
        silencers=(Form("shellcheck", r"^#\s*(?P<rules>shellcheck)\s.*?\bdisable=", "file"),),
    ),
    Tool(
        "markdownlint",
        programs=("markdownlint-cli", "markdownlint-cli2"),
        former_names=("markdownlint-cli2",),
        settings=own_files(".markdownlint.json .markdownlint.jsonc .markdownlint.y*ml .markdownlintrc"),
        also_reads=(".markdownlintignore", ".markdownlint-cli2.*"),
        command=words("markdownlint --json"),
        everything=None,
        suffixes=(".md", ".markdown"),
        alone=True,
        install="npm install --save-dev markdownlint-cli",
        fix=words("markdownlint --fix"),
        flag="--json",
        dialect=Dialect(
            findings=(
                r"(?P<file>.+?):(?P<line>\d+)(?::(?P<column>\d+))? (?:(?P<severity>error|warning) )?"
                r"(?P<rule>MD\d+)/\S+ (?P<message>.*)",
            ),
            severity="error",
            total=r"Summary: (\d{1,15}) (?:error|issue)",
        ),
        streams=("stderr", "stdout"),
        silencers=(
            Form("markdownlint-", _MARKDOWN.format("disable-line"), "line", aliases=True),
            Form("markdownlint-", _MARKDOWN.format("disable-next-line"), "next-line", aliases=True),
            Form(
                "markdownlint-",
                _MARKDOWN.format("disable"),
                "region",
                _MARKDOWN.format("(?:enable|restore)"),
                aliases=True,
            ),
            Form("markdownlint-", _MARKDOWN.format("disable-file"), "file", aliases=True),
            Form(
                "markdownlint-",
                r'"(?P<rules>[\w-]+)"\s*:\s*false',
                "file",
                opens=r"<!--\s*markdownlint-configure-file",
                aliases=True,
            ),
        ),
        far_rules=(),
    ),
    Tool("hadolint", flag="--format sarif"),
)
