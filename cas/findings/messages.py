"""What in a message tells findings apart: names do, line numbers and measured values do not."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

_QUOTED = r"""`[^`]{1,200}`|(?<!\w)'[^']{1,200}'(?!\w)|"[^"]{1,200}"|\u2018[^\u2019]{1,200}\u2019"""
# A word runs on through hyphens and dots, so `CVE-2021-44228` and `utf-8` are names.
_NAME_OR_NUMBER = rf"({_QUOTED}|[^\W\d][\w.-]*)|\d+(?:[.,]\d+)*"
_ABSOLUTE_PATH = r"(?<![\w.@~/\\])(?:[A-Za-z]:)?[/\\][^\s'\"`]*[/\\][^\s'\"`]*"
_PLAIN_NAME = r"[\w.$@/ -]+"  # a type or an expression has other marks too
# No word of prose looks like `pkg.a`, `max_size`, `maxSize` or `CVE-2021-1`.
_IDENTIFIER = r"\b[^\W\d](?:[\w-]*[\d_]|\w+\.\w|\w*[a-z][A-Z])[\w.-]*"
_POSITION = r"(?i)\b(?:argument|parameter|item|entry) #?(\d+)"
_has_digit = re.compile(r"\d").search  # the others take milliseconds to compile, so they wait until needed


@lru_cache(maxsize=1 << 14)
def gist(message: str) -> str:
    """A message with its numbers blanked."""
    if not _has_digit(message):
        return message
    return re.sub(_NAME_OR_NUMBER, lambda match: match[1] or "#", message)


def names_same_position(old: str, new: str) -> bool:
    """False for `Argument 1` and `Argument 2`. Those are one finding only if they point at the same code."""
    return old == new or re.findall(_POSITION, old) == re.findall(_POSITION, new)


def speaks_of_file(message: str) -> bool:
    return bool(re.search(r"(?i)\b(?:file|module|package)s?\b", message))


@lru_cache(maxsize=1 << 12)
def measures_file(message: str) -> bool:
    """Whether it says that a file is too long. Tools report that at the last line, or the first too many."""
    return bool(
        re.search(r"(?i)^file (?:has too many|length|is too long)|too many lines in (?:mod|fil)", message)
    )


def without_path(message: str, path: str) -> tuple[str, ...]:
    """A message's words, less those that name its file or module: they change when the file is renamed."""
    own = _words_in(path)
    return tuple(word for word in re.findall(r"\w+", gist(message)) if word not in own)


class _Wording(NamedTuple):
    """The words of a message, without the absolute paths in it."""

    words: frozenset[str]
    quoted: frozenset[str]
    names: frozenset[str]  # those that are quoted as a name, and not inside a type or an expression
    subject: frozenset[str]  # those of the first quoted name, and of the identifiers outside quotes
    numbers: frozenset[str]  # these are names too where the code has them, as in `No magic number: 60`


def _words_in(*texts: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(texts)))


@lru_cache(maxsize=1 << 12)
def _wording(message: str) -> _Wording:
    text = re.sub(_ABSOLUTE_PATH, "/", gist(message))
    quoted = [quote[1:-1] for quote in re.findall(_QUOTED, text)]
    names = [quote for quote in quoted if re.fullmatch(_PLAIN_NAME, quote)]
    identifiers = re.findall(_IDENTIFIER, re.sub(_QUOTED, " ", text))
    return _Wording(
        _words_in(text),
        _words_in(*quoted),
        _words_in(*names),
        _words_in(*names[:1], *identifiers),
        frozenset(re.findall(r"\b\d+\b", message)),
    )


def mentions(message: str, code: frozenset[str]) -> frozenset[str]:
    """The words of some code that a message names: in quotes, or anywhere if it quotes nothing."""
    wording = _wording(message)
    return (wording.names if wording.quoted else wording.words).intersection(code)


def resembles(old: str, new: str) -> bool:
    """Whether two messages have most words of the shorter one in common."""
    before, after = _wording(old).words, _wording(new).words
    return 2 * len(before & after) > min(len(before), len(after))


def _never_renamed(old: str, new: str) -> bool:
    return False


class Rewording(NamedTuple):
    """Two messages of one rule at one place, each with the words of the code there."""

    old: str
    new: str
    old_code: frozenset[str] = frozenset()
    new_code: frozenset[str] = frozenset()
    is_renamed: Callable[[str, str], bool] = _never_renamed

    def keeps_subject(self) -> bool:
        """Whether both speak of the same thing. That is all that is asked where the code did not change."""
        old, new = _wording(self.old), _wording(self.new)
        lost = (old.subject | mentions(self.old, self.old_code)) - new.words
        gained = (new.subject | mentions(self.new, self.new_code)) - old.words
        if (old.numbers - new.numbers) & self.old_code and (new.numbers - old.numbers) & self.new_code:
            return False
        one_more_name = bool(old.subject and gained & (new.names | new.subject) & self.new_code)
        return not (lost or one_more_name) or not self._not_renamed(gained)

    def adds_nothing(self) -> bool:
        """Whether the new one says what the old one did, or less. That is asked where the code changed."""
        gained = _wording(self.new).quoted - _wording(self.old).words
        # After a rename, a message may also suggest another spelling of the new name.
        explained = not gained or self._not_renamed(gained) < gained
        return explained and resembles(self.old, self.new) and self.keeps_subject()

    def only_rewords(self) -> bool:
        """Whether every name is kept. That is asked where there is no code to look at."""
        old, new = _wording(self.old), _wording(self.new)
        if old.names:
            return old.names == new.names and self.keeps_subject()
        # A name without quotes cannot be told from prose, so no word may take another's place.
        return (old.words <= new.words or new.words <= old.words) and self.keeps_subject()

    def _not_renamed(self, names: frozenset[str]) -> frozenset[str]:
        lost = _wording(self.old).words - _wording(self.new).words
        return frozenset(name for name in names if not any(self.is_renamed(was, name) for was in lost))
