"""Linters and type checkers for JavaScript, TypeScript and CSS."""

from __future__ import annotations

from cas.readers.origin import Dialect
from cas.tools.silencer_forms import Form
from cas.tools.tool import SettingsFile, Tool, own_files, sections, words

_SCRIPTS = words(".js .jsx .mjs .cjs .ts .tsx .mts .cts")
_COMPONENTS = words(".vue .svelte .astro")
_PLACE = r"(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): "

# From the source of TypeScript 5.9. It checks no types anywhere once its scanner or parser has reported an
# error, or a JavaScript file uses TypeScript's syntax. These are the codes that only they give.
_TSC_STOPS = (
    "1002 1007 1010 1011 1012 1034 1068 1069 1084 1109 1121 1124 1126 1128 1129 1130 1131 1132 1134 1135 "
    "1137 1138 1139 1140 1144 1145 1146 1160 1161 1177 1178 1179 1180 1181 1185 1209 1260 1351 1352 1353 "
    "1357 1381 1382 1385 1386 1387 1388 1389 1390 1434 1435 1436 1437 1438 1439 1440 1441 1442 1443 1472 "
    "1477 1478 1489 1490 2458 2754 2809 2819 6188 6189 8002 8003 8004 8005 8006 8008 8009 8010 8011 8012 "
    "8013 8016 8017 8037 17002 17006 17007 17008 17014 17015 17021 18009 18026 18029 18030"
)
# These also come from its checker, or are errors in its options and its list of files, which stop it too.
_TSC_MAY_STOP = (
    "1003 1005 1006 1110 1125 1127 1136 1142 1148 1149 1198 1199 1206 1223 1228 1261 1327 1328 1359 1433 "
    "1453 1486 1487 1488 2318 2427 2457 2657 2688 2726 2727 5001 5009 5010 5012 5023 5024 5025 5042 5047 "
    "505[1-9] 506[1-9] 507[0-47-9] 5080 5081 5083 5089 509[0-68] 510[1-35789] 511[0-2] 604[4-6] 6053 6054 "
    "6059 6064 6082 6114 6131 6230 6231 6258 6266 630[4-7] 6310 6369 6370 6377 6379 6504 6931 8033 8034 "
    "8038 8039 17010 17018 18002 18003 18016 18035 18051"
)
ESLINT_UNPARSED = ("unknown", "Parsing error:")

# ESLint's list of rules ends where ` -- ` starts the reason, or with the comment.
_RULES = r"(?![\w-])(?P<rules>(?s:.*?))(?:\s--|\*/|-->|$)"


def _disables(prefix: str) -> tuple[Form, ...]:
    """The comments that ESLint brought in, and that other tools took over under their own names."""
    start = rf"^(?://|/\*|<!--)\s*{prefix}-"
    return (
        Form(f"{prefix}-", rf"{start}disable-line{_RULES}", "line"),
        Form(f"{prefix}-", rf"{start}disable-next-line{_RULES}", "next-line"),
        Form(f"{prefix}-", rf"{start}disable{_RULES}", "region", rf"{start}enable{_RULES}"),
    )


def _eslint_sets(value: str, *, weakens: bool = False) -> Form:
    """A comment such as `/* eslint eqeqeq: off */`, which gives rules this value."""
    pattern = rf"""(?<![\w@/-])(?P<rules>[\w@/-]+)["']?\s*:\s*{value}"""
    return Form("eslint", pattern, "file", opens=r"/\*\s*eslint\s", weakens=weakens)


_BIOME_RULES = r"\s+(?P<rules>(?:[\w/]++(?:\([^)]*\))?\s*)+):"

TOOLS = (
    Tool(
        "eslint",
        programs=("eslint_d",),
        settings=(
            *own_files("eslint.config.* .eslintrc .eslintrc.*"),
            *sections("package.json", "eslintConfig"),
        ),
        also_reads=(".eslintignore", "eslint-suppressions.json"),
        command=words("eslint --format json"),
        suffixes=(*_SCRIPTS, *_COMPONENTS),
        install="npm install --save-dev eslint",
        fix=words("eslint --fix"),
        flag="--format json",
        silent_with_flag=False,
        dialect=Dialect(
            findings=(
                _PLACE + r"(?P<message>.*) \[(?P<severity>Error|Warning)/(?P<rule>[@\w/-]+)\]",
                _PLACE + r"(?P<message>(?:Parsing error:|Unused eslint-|File ignored).*)"
                r" \[(?P<severity>Error|Warning)\]",
            ),
            unread=r"\d+:\d+ +(?:error|warning) +.*  [@\w/-]+$",
        ),
        unparsed=(ESLINT_UNPARSED,),
        silencers=(
            *_disables("eslint"),
            _eslint_sets(r"""\[?\s*["']?(?:off|0)\b"""),
            _eslint_sets(r"""(?:\[?\s*["']?(?:warn|1)\b|\[\s*["']?(?:error|2)["']?\s*,)""", weakens=True),
        ),
        steering=r"/\*\s*eslint\s",
        far_rules=("*/*",),
    ),
    Tool(
        "tsc",
        programs=("vue-tsc", "tsgo"),
        settings=(SettingsFile("tsconfig.json", references="--project"),),
        also_reads=("tsconfig.*.json",),
        command=words("tsc --noEmit --pretty false"),
        everything=(),
        suffixes=(*_SCRIPTS, ".vue"),
        install="npm install --save-dev typescript",
        dialect=Dialect(
            total=r"(?:\[?[\d:]+(?: [AP]M)?\]? (?:- )?)?Found (?P<errors>\d{1,15}) errors?"
            r"(?: in (?!\d+ files? \()|\. Watching)",
        ),
        statuses=(1, 2),
        unresolved=("TS2307", "TS6305"),
        stops=f"TS(?:{_TSC_STOPS.replace(' ', '|')})",
        may_stop=f"TS(?:{_TSC_MAY_STOP.replace(' ', '|')})",
        silencers=(
            Form(
                "@ts-", r"(?m)^(?:///?|/\*+|[^\S\n]*\*+)\s*@ts-(?:ignore|expect-error)(?:.*\Z)", "next-line"
            ),
            Form("@ts-", r"^///?\s*(?i:@ts-nocheck)\b", "head"),
        ),
        steering=r"//\s*@ts-check",
    ),
    Tool(
        "biome",
        programs=("@biomejs/biome",),
        settings=own_files("biome.json biome.jsonc .biome.json .biome.jsonc"),
        also_reads=(".gitignore", ".ignore"),
        nested_settings=True,
        command=words("biome lint --reporter rdjson --max-diagnostics none"),
        suffixes=(*_SCRIPTS, *_COMPONENTS, *words(".json .jsonc .css .graphql .gql .html")),
        install="npm install --save-dev @biomejs/biome",
        fix=words("biome lint --write"),
        flag="--reporter rdjson",
        dialect=Dialect(
            all_clear=r"Checked [1-9]\d* files? in .* No fixes applied\.$",
            noise=r"(?:lint|check|ci) \u2501|\W Some (?:errors|warnings) were emitted while",
            unread=r"\S+ (?:lint/|assist/|parse|format|suppressions/)\S* .*\u2501{3}",
        ),
        unparsed=(("parse", ""),),
        silencers=(
            Form("biome-ignore", rf"(?m)^[^\w\n]*biome-ignore{_BIOME_RULES}", "statement"),
            Form("biome-ignore", rf"(?m)^[^\w\n]*biome-ignore-all{_BIOME_RULES}", "file"),
            Form(
                "biome-ignore",
                rf"(?m)^[^\w\n]*biome-ignore-start{_BIOME_RULES}",
                "region",
                rf"biome-ignore-end{_BIOME_RULES}",
            ),
        ),
        far_rules=words("*Import* *Promises *Dependencies"),
    ),
    Tool(
        "oxlint",
        settings=own_files(".oxlintrc.json .oxlintrc.jsonc oxlint.config.*"),
        also_reads=(".gitignore", ".eslintignore"),
        nested_settings=True,
        command=words("oxlint --format json"),
        suffixes=(*_SCRIPTS, *_COMPONENTS),
        install="npm install --save-dev oxlint",
        fix=words("oxlint --fix"),
        flag="--format json",
        silent_with_flag=False,
        dialect=Dialect(
            findings=(
                _PLACE + r"(?P<message>.*) \[(?P<severity>Error|Warning)(?:/(?P<rule>[\w-]+\([\w/-]+\)))?\]",
            ),
            total=r"Found (\d{1,15}) warnings? and (?P<errors>\d{1,15}) errors?\.$",
            unread=r"(?:,-|\u256d\u2500)\[.*:\d+:\d+\]$",
        ),
        unparsed=(("unknown", "(?!Unused )"),),  # only syntax errors and unused directives have no rule
        silencers=(*_disables("eslint"), *_disables("oxlint")),
        far_rules=words("import* typescript* *no-barrel-file*"),
    ),
    Tool(
        "stylelint",
        settings=(
            *own_files("stylelint.config.* .stylelintrc .stylelintrc.*"),
            *sections("package.json", "stylelint"),
        ),
        also_reads=(".stylelintignore",),
        nested_settings=True,
        command=words("stylelint --formatter json --allow-empty-input"),
        everything=None,
        suffixes=(".css", ".scss", ".less"),
        alone=True,
        install="npm install --save-dev stylelint",
        fix=words("stylelint --fix"),
        flag="--formatter json",
        dialect=Dialect(
            findings=(_PLACE + r"(?P<message>.*) \((?P<rule>[@\w/-]+)\) \[(?P<severity>error|warning)\]",),
            unread=r"\d+:\d+ +[\u2716\u26a0\u00d7\u203c] ",
        ),
        statuses=(2,),
        streams=("stdout", "stderr"),  # standard error since version 16
        unparsed=(("CssSyntaxError", ""),),
        silencers=_disables("stylelint"),
        far_rules=(),
    ),
    Tool(
        "effect-migrate",
        programs=("@effect-migrate/cli",),
        settings=own_files("effect-migrate.config.*"),
        command=words("effect-migrate audit --json"),
        everything=(),
        suffixes=_SCRIPTS,
        install="npm install --save-dev @effect-migrate/cli",
        flag="--json",
        may_be_silent=False,  # with `--json` it swallows its own errors and prints nothing
    ),
)
