"""A SARIF result's rule, level and message, which it may leave to its run's tables."""

from __future__ import annotations

import re
from typing import Any, NamedTuple, TypeVar

from cas.findings.model import Audit, Rule, fix_tags
from cas.readers import limits
from cas.readers.fields import UNKNOWN_RULE, UnreadableError, severity_of
from cas.readers.sarif_schema import Component, Configuration, Descriptor, Message, Result, RuleReference, Run

T = TypeVar("T")

_NO_DESCRIPTOR = Descriptor()
_PLACEHOLDER = r"\{\{|\}\}|\{(\d{1,9})\}"
# After a name or a bracket it is code, as in `handlers[i](0)`.
_LINK = r"(?<![\w\])\\])\[((?:[^\[\]\\]|\\.){0,1000}+)\]\(\d+\)"


def item_at(items: list[T] | None, index: int | None) -> T | None:
    """SARIF writes -1 for an index that is not set."""
    return items[index] if items and index is not None and 0 <= index < len(items) else None


class Described(NamedTuple):
    rule: Rule
    descriptor: Descriptor
    component: Component


class RuleTable:
    """The rules of one run."""

    def __init__(self, run: Run[Any], audit: Audit) -> None:
        self._audit = audit
        self._tool = run.tool
        self._components: dict[str | None, Component] = {}
        self._named: dict[tuple[int, str | None], tuple[Descriptor, Component]] = {}
        for component in (run.tool.driver, *(run.tool.extensions or ())):
            self._components.update((name, component) for name in (component.name, component.guid) if name)
            for descriptor in component.rules or ():
                for name in filter(None, (descriptor.id, descriptor.guid)):
                    self._named.setdefault((id(component), name), (descriptor, component))
                    # Tools name an extension's rule by its id alone, though the standard forbids it.
                    self._named.setdefault((id(run.tool.driver), name), (descriptor, component))
        self._sole_invocation = 0 if len(run.invocations or ()) == 1 else None
        self._overrides: dict[tuple[int | None, str | None], str | None] = {
            (number, self._find(override.descriptor)[0].id or override.descriptor.id): (
                override.configuration.level
            )
            for number, invocation in enumerate(run.invocations or ())
            for override in invocation.rule_configuration_overrides or ()
        }

    def describe(self, result: Result, fixable: bool) -> Described | None:
        """The result's rule, or None when the result is not a finding of this run."""
        if result.kind in ("pass", "notApplicable", "informational") or result.baseline_state == "absent":
            return None
        given = result.rule or RuleReference()
        name = result.rule_id or given.id
        index = given.index if result.rule_index in (None, -1) else result.rule_index
        descriptor, component = self._find(RuleReference(name, index, given.guid, given.tool_component))
        invocation = result.provenance.invocation_index if result.provenance else None
        if invocation in (None, -1):
            invocation = self._sole_invocation
        level = (
            result.level
            or self._overrides.get((invocation, descriptor.id or name))
            or (descriptor.default_configuration or Configuration()).level
        )
        tags = descriptor.properties.tags if descriptor.properties else None
        words = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
        rule = Rule(
            name or descriptor.id or UNKNOWN_RULE,
            "info" if result.kind in ("open", "review") else severity_of(level, self._audit),
            descriptor.help_uri or "",
            (*words, *fix_tags(fixable)),
            any(one.status not in ("rejected", "underReview") for one in result.suppressions or ()),
        )
        return Described(rule, descriptor, component)

    def _find(self, reference: RuleReference) -> tuple[Descriptor, Component]:
        component = self._tool.driver
        if named := reference.tool_component:
            component = (
                item_at(self._tool.extensions, named.index)
                or self._components.get(named.guid)
                or self._components.get(named.name, component)
            )
        if descriptor := item_at(component.rules, reference.index):
            return descriptor, component
        # A result may add one level to its rule's id: `CA5350/md5`.
        for name in (reference.guid, reference.id, (reference.id or "").rpartition("/")[0]):
            if found := self._named.get((id(component), name)):
                return found
        return _NO_DESCRIPTOR, component


class Messages:
    """Makes the messages of one report, within a bound on what its templates may grow to."""

    def __init__(self, room: int) -> None:
        self.room = room

    def text(self, message: Message | None, described: Described) -> str:
        message = message or Message()
        template = message.text or self._template(message, described)
        self._spend(len(template))
        arguments = [str(argument) for argument in message.arguments or ()]

        def fill(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0][0]
            argument = item_at(arguments, int(match[1]))
            self._spend(len(argument or ""))
            return match[0] if argument is None else argument

        # A lone brace in finished text shows a tool that does not double them.
        if arguments or not message.text or not re.search("[{}]", re.sub(r"\{\{|\}\}", "", template)):
            template = re.sub(_PLACEHOLDER, fill, template)
        # A link's number is a place in this result's list of locations, which changes from run to run.
        return re.sub(_LINK, r"\1", template) if "](" in template else template

    @staticmethod
    def _template(message: Message, described: Described) -> str:
        for strings in (described.descriptor.message_strings, described.component.global_message_strings):
            found = (strings or {}).get(message.id or "")
            if found and found.text:
                return found.text
        summary = described.descriptor.short_description
        return message.markdown or (summary and summary.text) or message.id or ""

    def _spend(self, length: int) -> None:
        self.room -= length
        if self.room < 0:
            raise UnreadableError(
                f"has messages that expand past the limit of {limits.MAX_MESSAGES_LENGTH:,} characters"
            )
