"""Linters and compilers for Rust, Go, C, C++ and Java."""

from __future__ import annotations

from cas.readers.origin import Dialect
from cas.tools.silencer_forms import Form
from cas.tools.tool import Tool, own_files, words

_C_SOURCES = words(".c .cc .cpp .cxx .c++")
_C_FILES = (*_C_SOURCES, *words(".h .hh .hpp .hxx"))
_PLACE = r"(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): "
_GO_OFFLINE = (("GOPROXY", "off"), ("GOTOOLCHAIN", "local"))

_NOLINT_RULES = r"(?:\((?P<rules>[^)]*)\))?"
_GOLANGCI_NOLINT = r"^//\s*nolint(?::\s*(?P<rules>[\w-]+(?:\s*,\s*[\w-]+)*)|\s|$)"
_CPPCHECK_RULES = r"(?:\s+|(?=\[))(?P<rules>\[[^\]]*\]|[\w*]+)"
_PRAGMA = r"^#\s*pragma\s+(?:GCC|clang)\s+"
_CONDITIONS = r"^\s*#\s*(?:if|ifn?def|elif)\b"  # the preprocessor may then hide code from the tool
_IGNORED = Form(
    "diagnostic",
    rf'{_PRAGMA}diagnostic\s+ignored\s+"(?P<rules>[^"]*)"',
    "region",
    rf"{_PRAGMA}diagnostic\s+pop",
    attribute=True,
    aliases=True,
)
_PRAGMAS = (
    _IGNORED,
    _IGNORED._replace(pattern=_IGNORED.pattern.replace("ignored", "warning"), weakens=True),
    Form("system_header", rf"{_PRAGMA}system_header", "region", attribute=True),
)


def _rust_attributes(level: str) -> tuple[Form, ...]:
    pattern, rest = rf'\b{level}\s*\((?P<rules>[^)="]*?)(?:reason\b|\))', rf"\[\s*(?:{level}|cfg_attr)\b"
    outer = Form(f"{level}(", pattern, "statement", opens=f"#{rest}", attribute=True, aliases=True)
    return outer, outer._replace(reach="module", opens=f"#!{rest}")


TOOLS = (
    Tool(
        "clippy",
        programs=("cargo clippy", "cargo-clippy"),
        settings=own_files("clippy.toml .clippy.toml Cargo.toml"),
        also_reads=(".cargo/config.toml", ".cargo/config", "rust-toolchain*"),
        former_names=("cargo",),
        nested_settings=True,
        command=words("cargo clippy --offline --quiet --keep-going --all-targets --message-format json"),
        everything=("--workspace",),
        past_errors=words("-- --cap-lints warn"),  # cargo checks no crate that depends on one with an error
        suffixes=(".rs",),
        version=("clippy", "--version"),
        install="rustup component add clippy",
        download="cargo fetch",
        flag="--message-format json",
        dialect=Dialect(
            total=r"warning: `.*` \(.*\) generated (\d{1,15}) warnings?(?: \(run .*)?$",
            noise=r"(?:Checking|Compiling|Blocking|Updating|Locking|Finished `?\w+`?) "
            r"|warning: `.*` generated |error: could not compile `.* due to |warning: build failed",
            unread=r"--> .*\.rs:\d+:\d+$",
        ),
        stops=r"E\d+",
        statuses=(101,),
        streams=("stdout", "stderr"),
        silencers=(
            *_rust_attributes("allow"),
            *_rust_attributes("expect"),
            # `#![warn(...)]` is left out, since that is how a crate turns lints on.
            _rust_attributes("warn")[0]._replace(weakens=True),
            Form("not(clippy)", r"^#\[\s*cfg\s*\(\s*not\s*\(\s*clippy\s*\)", "statement", attribute=True),
        ),
        steering=r"#!?\[(?:warn|deny|forbid|cfg)\(|\bmod \w+;",
    ),
    Tool(
        "golangci-lint",
        settings=own_files(".golangci.yml .golangci.yaml .golangci.toml .golangci.json"),
        command=words(
            "golangci-lint run --fix=false --output.json.path stdout --show-stats=false"
            " --max-issues-per-linter 0 --max-same-issues 0 --uniq-by-line=false --allow-parallel-runners"
        ),
        environment=_GO_OFFLINE,
        # It caches a package's findings by content, with the paths of whichever checkout it saw first.
        fresh_cache="GOLANGCI_LINT_CACHE",
        everything=("./...",),
        suffixes=(".go",),
        no_edits=("--fix=false",),
        install="go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest",
        download="go mod download",
        fix=words("golangci-lint run --fix"),
        flag="--output.json.path stdout",
        dialect=Dialect(
            findings=(
                r"(?P<file>.+?(?:\.go|go\.mod)):(?P<line>\d+)(?::(?P<column>\d+))?: (?P<message>.*)"
                r" \((?P<rule>[a-z][a-z0-9_]+)\)",
            ),
            severity="error",
            total=r"(\d{1,15}) issues(?::|\.)$",
            noise=r"\* \w+: \d+$",
        ),
        stops="typecheck",
        silencers=(
            Form("nolint", _GOLANGCI_NOLINT, "statement", aliases=True),
            Form("nolint", _GOLANGCI_NOLINT, "head", aliases=True),
            Form("nosec", r"^\W*#(?P<rules>nosec)\b", "statement", aliases=True),
            Form("revive:", r"^//\s*(?P<rules>revive):disable-(?:next-)?line", "nearest"),
            Form("revive:", r"^//\s*(?P<rules>revive):disable(?!-)", "region", r"^//\s*revive:enable"),
        ),
        steering=r"//go:build|// Code generated",
    ),
    Tool(
        "go-vet",
        programs=("go vet",),
        former_names=("go",),
        settings=own_files("go.mod"),
        command=words("go vet -json"),
        environment=_GO_OFFLINE,
        everything=("./...",),
        suffixes=(".go",),
        version=("version",),
        install="install Go from go.dev",
        download="go mod download",
        flag="-json",
        dialect=Dialect(noise=r"# \[?[\w./-]+\]?(?: \[.*\])?$"),
        json_format="go-vet",
        streams=("stdout", "stderr"),
        steering=r"//go:build",
    ),
    Tool(
        "clang-tidy",
        programs=("run-clang-tidy",),
        settings=own_files(".clang-tidy"),
        also_reads=("compile_commands.json", "compile_flags.txt"),
        nested_settings=True,
        command=words("clang-tidy --quiet"),
        everything=None,
        suffixes=_C_SOURCES,
        install="install clang-tidy with your system's package manager",
        fix=words("clang-tidy --fix"),
        dialect=Dialect(
            findings=(
                _PLACE + r"(?P<severity>warning|error): (?P<message>.*)"
                r" \[(?P<rule>[a-z]+-[\w.+#-]+)(?:,[\w.,-]+)?\]",
            ),
            noise=r"\d+ (?:warning|error)s? (?:and \d+ errors? )?(?:generated|treated as errors?)"
            r"|Suppressed \d+ warnings|Use -header-filter|\[\d+/\d+\] Processing|Error while processing "
            r"|.*compilation.database",
        ),
        unparsed=(("clang-diagnostic-error", ""),),
        silencers=(
            Form("NOLINT", rf"\bNOLINT\b{_NOLINT_RULES}", "line", in_strings=True),
            Form("NOLINT", rf"\bNOLINTNEXTLINE\b{_NOLINT_RULES}", "next-line"),
            Form("NOLINT", rf"\bNOLINTBEGIN\b{_NOLINT_RULES}", "region", rf"\bNOLINTEND\b{_NOLINT_RULES}"),
            *_PRAGMAS,
        ),
        steering=_CONDITIONS,
    ),
    Tool(
        "cppcheck",
        settings=own_files(".cppcheck-suppressions cppcheck-suppressions.txt", "--suppressions-list"),
        command=words("cppcheck --quiet --inline-suppr --enable=warning,style --xml"),
        suffixes=_C_FILES,
        install="install cppcheck with your system's package manager",
        flag="--xml",
        dialect=Dialect(
            findings=(
                r"(?!nofile:0:0: information: Active checkers)"
                r"(?:nofile|(?P<file>.+?)):(?P<line>\d+):(?P<column>\d+): "
                r"(?P<severity>error|warning|style|performance|portability|information): (?:inconclusive: )?"
                r"(?P<message>.*) \[(?P<rule>[a-zA-Z]{2}[a-zA-Z]\w*|misra-[\w.-]+)\]",
            ),
            noise=r"Checking .*\.\.\.$|\d+/\d+ files checked|nofile:0:0: information: Active checkers",
        ),
        streams=("stderr", "stdout"),
        unparsed=(("syntaxError", ""), ("unknownMacro", ""), ("internalAstError", "")),
        steering=_CONDITIONS,
        silencers=(
            Form("cppcheck-", rf"^\W*cppcheck-suppress{_CPPCHECK_RULES}", "nearest"),
            Form("cppcheck-", rf"^\W*cppcheck-suppress-(?:file|macro){_CPPCHECK_RULES}", "file"),
            Form(
                "cppcheck-",
                rf"^\W*cppcheck-suppress-begin{_CPPCHECK_RULES}",
                "region",
                rf"cppcheck-suppress-end{_CPPCHECK_RULES}",
            ),
        ),
    ),
    Tool(
        "gcc",
        programs=("g++", "cc", "c++"),
        suffixes=_C_FILES,
        streams=("stderr",),
        silencers=_PRAGMAS,
        steering=_CONDITIONS,
    ),
    Tool(
        "clang",
        programs=("clang++",),
        suffixes=_C_FILES,
        streams=("stderr",),
        silencers=_PRAGMAS,
        steering=_CONDITIONS,
    ),
    Tool(
        "checkstyle",
        suffixes=(".java",),
        flag="-f xml",
        dialect=Dialect(
            findings=(
                r"\[(?P<severity>ERROR|WARN|INFO)\] (?P<file>.+?):(?P<line>\d+)(?::(?P<column>\d+))?: "
                r"(?P<message>.*) \[(?P<rule>[A-Z]\w+)\]",
            ),
            all_clear=r"Audit done\.$",
        ),
        statuses=range(1, 254),  # its count of errors. It fails with -1 and -2
        silencers=(
            Form(
                "SuppressWarnings",
                r"^@(?:java\.lang\.)?SuppressWarnings\s*\((?:\s*value\s*=)?(?P<rules>[^)]*)",
                "statement",
                attribute=True,
                aliases=True,
            ),
            Form("CHECKSTYLE:", r"CHECKSTYLE:OFF", "region", r"CHECKSTYLE:ON"),
            Form("SUPPRESS CHECKSTYLE", r"SUPPRESS CHECKSTYLE (?P<rules>\w+)", "line", aliases=True),
        ),
        far_rules=(),
    ),
)
