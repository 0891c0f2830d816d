"""Turns a question into what to look for, in both languages, by way of the glossary."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ascendc_skills.library.sections import LINK
from ascendc_skills.library.words import STOP, names, phrase_of, tokens

_ROW = re.compile(r"^\| (?!English|---)([^|]+) \| ([^|]+) \|(.*)", re.MULTILINE)
_LONGEST_PHRASE = 7  # tokens
# What each counts for, where a word of the question counts 1.
_SYNONYM, _PART_OF_A_NAME, _SHORT_WORD, _PAIR = 0.6, 0.35, 0.6, 0.3
# How much a token says that the question is about our field: if some page has it, and if none has.
_EVIDENCE = {"name": (3.0, -0.5), "word": (0.2, -1.8), "character": (0.2, -0.1)}
_IN_GLOSSARY, _WITH_A_PAGE, _SEVERAL_WORDS = 1.0, 0.6, 2.0  # what a term adds to that
_ENOUGH_EVIDENCE, _SHORT_QUESTION = 3.0, 4


class Row(NamedTuple):
    phrases: tuple[str, ...]  # the first is the one that the pages use
    links: tuple[str, ...]


class Term(NamedTuple):
    """One thing that a question speaks of."""

    forms: dict[str, float]  # the phrases that stand for it, each with how surely
    places: list[int]  # the question's tokens that it accounts for
    weight: float = 1
    row: Row | None = None


class Question(NamedTuple):
    terms: list[Term]
    words: dict[int, str]  # the kind of each token that carries meaning, by its place: a key of _EVIDENCE

    def is_on_topic(self, found: Sequence[Term]) -> bool:
        """Given the terms that some page has. A long question needs several signs of the field, and a short one all."""
        known = {place for term in found for place in term.places}
        if known >= self.words.keys() and len(self.words) <= _SHORT_QUESTION:
            return True
        evidence = sum(_EVIDENCE[kind][place not in known] for place, kind in self.words.items())
        for term in found:
            if term.row:
                words = sum(self.words.get(place) == "word" for place in term.places)
                evidence += _IN_GLOSSARY + _WITH_A_PAGE * bool(term.row.links) + _SEVERAL_WORDS * (words > 1)
        return evidence >= _ENOUGH_EVIDENCE


class Glossary:
    def __init__(self, body: str) -> None:
        self._rows: dict[str, Row] = {}
        for english, chinese, rest in reversed(_ROW.findall(body)):
            phrases = tuple(dict.fromkeys(map(phrase_of, [*english.split(","), *chinese.split("、")])))
            self._rows.update(dict.fromkeys(phrases, Row(phrases, tuple(link for _, link in LINK.findall(rest)))))

    @property
    def phrases(self) -> list[str]:
        return list(self._rows)

    def parse(self, text: str) -> Question:
        text = unicodedata.normalize("NFKC", text)
        split = [token.split() for token in tokens(text)]
        words = [token[0] for token in split]
        named: dict[Row, Term] = {}
        for phrase, places in self._phrases(words):
            row = self._rows[phrase]
            term = named.setdefault(row, Term(dict.fromkeys(row.phrases, _SYNONYM) | {row.phrases[0]: 1}, [], 1, row))
            term.forms[phrase] = 1
            term.places.extend(places)
        others: dict[str, Term] = {}
        for phrase, places, weight in _plain(split, {place for term in named.values() for place in term.places}):
            others.setdefault(phrase, Term({phrase: 1}, [], weight)).places.extend(places)
        kinds = {
            place: "name" if is_name else "word" if word.isascii() else "character"
            for place, (word, is_name) in enumerate(zip(words, names(text), strict=True))
            if word not in STOP and not (word.isascii() and _is_short(word))
        }
        return Question([*named.values(), *others.values()], kinds)

    def _phrases(self, words: list[str]) -> Iterator[tuple[str, range]]:
        """The glossary's phrases, taking the longest that starts at each place."""
        start = 0
        while start < len(words):
            ends = range(min(start + _LONGEST_PHRASE, len(words)), start, -1)
            if end := next((end for end in ends if " ".join(words[start:end]) in self._rows), None):
                yield " ".join(words[start:end]), range(start, end)
            start = end or start + 1


def _is_short(word: str) -> bool:
    return len(word) == 1 or (word.isdigit() and len(word) < 5)  # longer numbers are error codes


def _plain(split: list[list[str]], taken: set[int]) -> Iterator[tuple[str, range, float]]:
    """The words that the glossary lacks, neighbouring pairs, which find Chinese words, and the parts of names."""
    for place, (word, *_) in enumerate(split):
        if word.isascii() and word not in STOP and place not in taken:
            yield word, range(place, place + 1), _SHORT_WORD if _is_short(word) else 1
    for place, ((a, *_), (b, *_)) in enumerate(pairwise(split)):
        if a.isascii() == b.isascii() and a not in STOP and b not in STOP and not {place, place + 1} <= taken:
            yield f"{a} {b}", range(place, place + 2), _PAIR
    for _, *parts in split:
        yield from ((part, range(0), _PART_OF_A_NAME) for part in parts if part not in STOP and len(part) > 2)
