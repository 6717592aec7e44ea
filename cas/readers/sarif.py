"""SARIF 2.1.0."""

from __future__ import annotations

from collections.abc import Iterable, MutableSequence
from typing import Any

import msgspec

from cas.findings.model import MAX_POSITION, NO_FILE, Audit, Row, Rule
from cas.readers import limits
from cas.readers.fields import NO_RESULTS, UNKNOWN_RULE, Rules, UnreadableError, excerpt, position
from cas.readers.sarif_rules import Described, Messages, RuleTable, item_at
from cas.readers.sarif_schema import (
    ArtifactLocation,
    Location,
    Log,
    Notification,
    PhysicalLocation,
    Region,
    Result,
    Run,
)
from cas.readers.uris import has_scheme, path_of_uri

# These have other formats too, and a change of format must not start a new series.
_LOWER_CASE_TOOLS = ("ruff", "eslint", "pylint", "mypy", "pyright", "flake8")
# What findings are made from. Other parts, such as taxonomies, may well be in other files.
_NEEDED = ("results", "artifacts", "driver", "extensions", "invocations")
# Decoded results take more memory than their JSON. Above this size, a second pass is the smaller cost.
_LARGE = 64 * 1024**2
_NOWHERE = PhysicalLocation()
_NO_REGION = Region()


def read(data: memoryview) -> list[Audit]:
    # Not strict, because some tools write their numbers as strings.
    one_by_one = len(data) > _LARGE
    log: Log[Any] = msgspec.json.decode(
        data, type=Log[msgspec.Raw] if one_by_one else Log[Result], strict=False
    )
    return audits_of(log, one_by_one)


def audits_of(log: Log[Any], one_by_one: bool = False) -> list[Audit]:
    """With `one_by_one`, the results are still their bytes."""
    runs = log.runs or []
    external = [*(log.inline_external_properties or ()), *(r.external_property_file_references for r in runs)]
    if log.run_guid or any(parts.get(name) for parts in external if parts for name in _NEEDED):
        raise UnreadableError(
            "uses SARIF external property files, which cas does not read",
            "Have the tool write its results into one SARIF file",
        )
    if not runs:
        raise UnreadableError("is SARIF with no runs, so nothing was analysed")
    audits: dict[tuple[str, str], Audit] = {}
    messages = Messages(limits.MAX_MESSAGES_LENGTH)
    for run in runs:
        driver = run.tool.driver
        tool = driver.name.lower() if driver.name.lower() in _LOWER_CASE_TOOLS else driver.name
        # The id is `category/run`, and the last part differs between runs of one category.
        category = ((run.automation_details and run.automation_details.id) or "").rpartition("/")[0]
        version = driver.semantic_version or driver.version
        audit = audits.setdefault((tool, category), Audit(tool, version=version, category=category))
        results: Iterable[Any] = run.results or ()
        if one_by_one:
            results = map(msgspec.json.Decoder(Result, strict=False).decode, results)
        Results(run, audit).add(results, audit.files, messages)
        _add_parse_errors(audit, run)
        if audit.problem in (None, NO_RESULTS) and (problem := _problem(run)):
            audit.complete, audit.problem = False, problem
    return list(audits.values())


class Results:
    """Makes findings of one run's results. `audit` is the run's, and gets the warnings."""

    def __init__(self, run: Run[Any], audit: Audit) -> None:
        self._run = run
        self._is_ruff = audit.tool == "ruff"
        self._table = RuleTable(run, audit)
        self._rules = Rules()
        self._kinds: dict[object, Described | None] = {}

    def add(
        self, results: Iterable[Result], files: dict[str, MutableSequence[Row]], messages: Messages
    ) -> None:
        kinds, is_ruff, conversion = self._kinds, self._is_ruff, self._run.conversion
        paths: dict[ArtifactLocation | None, str] = {}
        artifact: object = self  # equal to no location, so that the first result starts a file
        ours = bool(conversion and conversion.tool.driver.name == "cas")
        verbatim = ours or is_ruff  # ruff quotes code without doubling braces
        for result in results:
            kind = (
                result.rule_id,
                result.level,
                result.rule_index,
                result.rule,
                result.kind,
                result.baseline_state,
                result.suppressions,
                result.provenance,
                bool(result.fixes) and not is_ruff,  # ruff lists its unsafe fixes too
            )
            try:
                described = kinds[kind]
            except KeyError:
                described = self._table.describe(result, fixable=kind[-1])
                kinds[kind] = described = described and described._replace(rule=self._rules[described.rule])
            if described is None:
                continue
            rule = described.rule

            message = result.message
            text = message and message.text
            if not text or (not verbatim and ("{" in text or "}" in text or "](" in text)):
                text = messages.text(message, described)
            elif ours:
                text = text.replace("{{", "{").replace("}}", "}")

            places = result.locations
            place = (places and places[0].physical_location) or _first_physical(places)
            if place.artifact_location != artifact:
                artifact = place.artifact_location
                if artifact not in paths:
                    paths[artifact] = _path(self._run, artifact)
                add = files[paths[artifact]].append
            region = place.region or _NO_REGION
            line = region.start_line or 0
            column = region.start_column or 0
            end_column = region.end_column or 0
            end_line = region.end_line or (end_column and line)
            if not 0 <= line | column | end_line | end_column < MAX_POSITION:
                line, column, end_line, end_column = map(position, (line, column, end_line, end_column))
            add((line, column, end_line, end_column, rule, text))


def _add_parse_errors(audit: Audit, run: Run[Any]) -> None:
    """ESLint's formatter turns the messages that have no rule into notifications."""
    for notification in _errors(run) if audit.tool == "eslint" else ():
        text = (notification.message and notification.message.text) or ""
        if text.startswith("Parsing error:"):
            place = _first_physical(notification.locations)
            region = place.region or _NO_REGION
            rule = Rule(UNKNOWN_RULE, "error", fatal=True)
            row = (position(region.start_line), position(region.start_column), 0, 0, rule, text)
            audit.files[_path(run, place.artifact_location)].append(row)


def _first_physical(places: tuple[Location, ...] | None) -> PhysicalLocation:
    return next((place.physical_location for place in places or () if place.physical_location), _NOWHERE)


def _path(run: Run[Any], location: ArtifactLocation | None) -> str:
    if location and not location.uri:
        artifact = item_at(run.artifacts, location.index)
        location = artifact.location if artifact else None
    if not location or not location.uri or (location.uri == "." and not location.uri_base_id):
        return NO_FILE
    uri, name = location.uri, location.uri_base_id
    bases = run.original_uri_base_ids or {}
    for _ in range(limits.MAX_NESTING):
        if name not in bases or has_scheme(uri) or uri.startswith("/") or uri[1:2] == ":":
            return path_of_uri(uri)
        base = bases[name]
        if base.uri:
            uri = base.uri + ("" if base.uri.endswith("/") else "/") + uri
        if len(uri) - len(location.uri) > limits.MAX_BASE_URI_LENGTH:
            break
        name = base.uri_base_id
    raise UnreadableError(
        f"has a uriBaseId, {excerpt(location.uri_base_id or '')}, that loops or is longer than the limit of "
        f"{limits.MAX_BASE_URI_LENGTH:,} characters"
    )


def _errors(run: Run[Any]) -> list[Notification]:
    return [
        notification
        for invocation in run.invocations or ()
        for group in (invocation.tool_execution_notifications, invocation.tool_configuration_notifications)
        for notification in group or ()
        if notification.level == "error"
    ]


def _problem(run: Run[Any]) -> str | None:
    if errors := _errors(run):
        text = errors[0].message and errors[0].message.text
        return "the tool reported an error" + (f": {excerpt(text)}" if text else "")
    outcomes = [invocation.execution_successful for invocation in run.invocations or ()]
    if False in outcomes:
        return "the tool reported that its run failed"
    if run.results is None or (run.results is msgspec.UNSET and True not in outcomes):
        return NO_RESULTS
    return None
