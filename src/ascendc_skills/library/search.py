"""Ranks the pages for a question. docs/benchmarks.md says how well.

Three things add up: BM25 over a page's front matter and prose; how well its one-line descriptions match, which are its
route, its summaries and its rows in the index of problems; and a vote from each glossary term that links to it. The
last two also count for every page of the same topic. A title or file name that holds the whole question lifts its page.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ascendc_skills.errors import InputError
from ascendc_skills.library.catalog import Catalog
from ascendc_skills.library.files import join
from ascendc_skills.library.pages import Page
from ascendc_skills.library.query import Glossary, Term
from ascendc_skills.library.sections import LINK, sections
from ascendc_skills.library.words import STOP, Corpus, phrase_of

LONGEST_QUERY = 2000  # characters
_LONGEST_SNIPPET = 300
_GLOSSARY, _PROBLEMS = "fundamentals/glossary", "fundamentals/problems"
_PROBLEM = re.compile(r"^\| (.*) \| \[.*\]\(([^()\s]*)\)", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*-->")
_TABLE_HEAD = re.compile(r"^ *\|.*\n *\| ---.*", re.MULTILINE)
_PASSAGE_END = re.compile(r"\n\n|\n(?=\| |- |\d\. )")

_FRONT_MATTER, _SATURATION, _LENGTH = 3, 5, 0.6  # BM25: that field's weight, k1 and b
_LINE, _VOTE, _TITLE = 0.3, 4, 24  # beside BM25
_SAYS_THE_SAME = 12  # a line that matches this well shows that the question is on topic
# Sums, softmax and scaling also occur alone, so this skill's pages count less unless a term links only to them.
_MATMUL, _WITHOUT_MATMUL = "ascendc-matmul-fusion", 0.7
_NEXT_LINE, _NEXT_PAGE = 0.6, 0.7  # each further one of a topic counts this much less


@dataclass
class Result:
    id: str
    path: str
    title: str
    topic: str
    section: str  # the anchor of the one that matches best
    snippet: str


class Index:
    def __init__(self, catalog: Catalog) -> None:
        glossary, problems = catalog.pages[_GLOSSARY], catalog.pages[_PROBLEMS]
        self._pages = pages = list(catalog.pages.values())
        self._glossary = Glossary(glossary.body)
        numbers = {page.path: number for number, page in enumerate(pages)}
        links = {link for page in (glossary, problems) for _, link in LINK.findall(page.body)}
        self._linked = {link: numbers.get(join(glossary.path.parent, link.partition("#")[0])) for link in links}
        summaries = [f"{page.title} {page.summary} {page.summary_zh}" for page in pages]
        self._heads = Corpus(" ".join([text, p.topic, *p.keywords]) for text, p in zip(summaries, pages, strict=True))
        self._titles = [
            [_words(name) for name in (page.title, page.path.stem, page.path.stem.replace("-", ""))] for page in pages
        ]
        self._bodies = Corpus("" if page is glossary or page is problems else _prose(page.body) for page in pages)
        lines = [
            *enumerate(summaries),
            *((numbers.get(route.target), route.when) for route in catalog.skill_routes),
            *((self._linked[link], text) for text, link in _PROBLEM.findall(problems.body)),
        ]
        self._described, self._lines = [number for number, _ in lines], Corpus(text for _, text in lines)
        self._passages: dict[int, tuple[list[tuple[str, str]], Corpus]] = {}

    def prepare(self) -> None:
        """Do now what searches would do as they need it. A server has the time."""
        self._passages = dict(enumerate(map(_passages, self._pages)))
        for corpus in self._heads, self._bodies, self._lines:
            corpus.remember(self._glossary.phrases)

    def search(self, text: str, limit: int = 5) -> list[Result]:
        if len(text) > LONGEST_QUERY:
            raise InputError(f"the query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}")
        question = self._glossary.parse(text)
        scores: dict[int, float] = defaultdict(float)
        in_lines: dict[int, float] = defaultdict(float)
        found = []
        for term in question.terms:
            counts, lines = self._frequencies(term), self._lines.counts(term.forms)
            rarity = term.weight * math.log((len(self._pages) + 1) / (len(counts) + 0.5))
            for number, count in counts.items():
                scores[number] += rarity * count / (count + _SATURATION)
            for line in lines:
                in_lines[line] += term.weight * math.log(len(self._described) / len(lines))
            if counts or lines or term.row:
                found.append((term, rarity))
        if max(in_lines.values(), default=0) < _SAYS_THE_SAME and not question.is_on_topic([term for term, _ in found]):
            return []
        words = _words(text)
        for number, titles in enumerate(self._titles):
            if sizes := [len(title) for title in titles if words and words <= title]:
                scores[number] += _TITLE * len(words) / min(sizes)
        return [self._result(number, found) for number in self._ranked(scores, in_lines, question.terms)[:limit]]

    def _ranked(self, scores: dict[int, float], in_lines: dict[int, float], terms: list[Term]) -> list[int]:
        linked = [[n for n in map(self._linked.get, term.row.links) if n is not None] for term in terms if term.row]
        votes = [(number, _VOTE / math.sqrt(len(numbers))) for numbers in linked for number in numbers]
        topics: dict[str, float] = defaultdict(float)
        for number, gain in [*votes, *self._best_lines(in_lines)]:
            scores[number] += gain
            topics[self._pages[number].topic] += gain
        of_matmul = any({self._pages[number].skill for number in numbers} == {_MATMUL} for numbers in linked)
        totals = []
        for number, score in scores.items():
            page = self._pages[number]
            factor = 1 if of_matmul or page.skill != _MATMUL else _WITHOUT_MATMUL
            totals.append((factor * (score + topics[page.topic]), number))
        return [number for number, _ in sorted(self._fading(totals, _NEXT_PAGE), key=lambda each: -each[1])]

    def _frequencies(self, term: Term) -> dict[int, float]:
        sizes = self._bodies.sizes
        usual, counts = sum(sizes) / len(sizes), self._bodies.counts(term.forms)
        for number in counts:
            counts[number] /= 1 - _LENGTH + _LENGTH * sizes[number] / usual
        for number, count in self._heads.counts(term.forms).items():
            counts[number] += _FRONT_MATTER * count
        return counts

    def _best_lines(self, matches: dict[int, float]) -> Iterator[tuple[int, float]]:
        scored = [
            (_LINE * score / (self._lines.sizes[line] / 30) ** 0.3, number)  # a long line matches more by chance
            for line, score in matches.items()
            if (number := self._described[line]) is not None
        ]
        return self._fading(scored, _NEXT_LINE)

    def _fading(self, scored: list[tuple[float, int]], factor: float) -> Iterator[tuple[int, float]]:
        """Each page with its score, lowered for every better one of its topic."""
        seen: Counter[str] = Counter()
        for score, number in sorted(scored, reverse=True):
            topic = self._pages[number].topic
            yield number, score * factor ** seen[topic]
            seen[topic] += 1

    def _result(self, number: int, terms: list[tuple[Term, float]]) -> Result:
        page = self._pages[number]
        passages, corpus = self._passages.get(number) or _passages(page)
        fits = [0.0] * len(passages)
        for term, rarity in terms:
            for index in corpus.counts(term.forms):
                fits[index] += rarity
        anchor, text = passages[fits.index(max(fits))]
        snippet = _shortened(" ".join(text.strip("|\n ").split()))
        return Result(page.id, str(page.path), page.title, page.topic, anchor, snippet)


def _shortened(text: str) -> str:
    """Cut at a space if one is near. Chinese has none."""
    if len(text) <= _LONGEST_SNIPPET:
        return text
    return re.sub(r" \S{0,30}$", "", text[: _LONGEST_SNIPPET - 4]) + " ..."


def _words(text: str) -> set[str]:
    return set(phrase_of(text).split()) - STOP


def _prose(markdown: str) -> str:
    return LINK.sub(r"\1", _COMMENT.sub("", "".join(markdown.split("```")[::2])))


def _passages(page: Page) -> tuple[list[tuple[str, str]], Corpus]:
    """A page's paragraphs, list items and table rows, each with its section's anchor. The first answers the title."""
    passages = [
        (section.anchor, text)
        for section in sections(page.body)
        for text in _PASSAGE_END.split(_TABLE_HEAD.sub("", _prose(section.text)))
        if len(text.split()) > 5 and not text.lstrip().startswith("#")
    ] or [("", page.summary)]
    return passages, Corpus(text for _, text in passages)
