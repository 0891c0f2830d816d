"""Text as search sees it: English stems, the parts of API names, and single Chinese characters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from Stemmer import Stemmer

_TOKEN = re.compile(r"[A-Za-z0-9_]+|[\u3400-\u9fff]")
_PART = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Za-z][a-z]*[0-9]*|[0-9]+")
_MOST_REMEMBERED = 100_000
_STEMMER = Stemmer("english", 0)
# Words that shape a question, and say nothing of its subject.
_FUNCTION_WORDS = """a about after all also am an and any are as at be because been before being both but by can cannot
could did do does doing don each else for from get gets give gives go goes got had has have how i if in instead into is
isn it its just like me much must my need no not of off on one only or other our out over own per right s should so some
still such t than that the their them then there these they this those to too up us use used using very want was way we
were what when where whether which while who why will with without won would you your"""
STOP = frozenset(
    [
        *_STEMMER.stemWords(_FUNCTION_WORDS.split()),
        *"的了吗呢吧啊是在和与或就都也还我你它这那有把被给要该么怎什为哪如何个些之以及而但却很能会可里",
    ]
)


class _Stems(dict[str, str]):
    def __missing__(self, token: str) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        parts = [] if token.isalpha() and (token.islower() or token.istitle()) else _PART.findall(token)
        words = [token.replace("_", "") or token, *parts * (len(parts) > 1)]
        stems = self[token] = " ".join(_STEMMER.stemWords([word.lower() for word in words]))
        return stems


_STEMS = _Stems()


def tokens(text: str) -> list[str]:
    """Each is a word, followed by its parts if it has several: `DataCopyPad` gives `datacopypad data copi pad`."""
    return list(map(_STEMS.__getitem__, _TOKEN.findall(text)))


def names(text: str) -> list[bool]:
    """For each token, whether it is spelt like an identifier or an abbreviation, and so is no ordinary word."""
    return [token.isascii() and not (token.isalpha() and token[1:].islower()) for token in _TOKEN.findall(text)]


def phrase_of(text: str) -> str:
    return " ".join(token.partition(" ")[0] for token in tokens(text))


class Corpus:
    """Texts in which words and phrases can be counted."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [f" {' '.join(tokens(text))} " for text in texts]
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._known: dict[str, list[tuple[int, int]]] = {}
        self.sizes = []
        for index, text in enumerate(self._texts):
            self.sizes.append(len(words := text.split()))
            for word in set(words):
                self._holders[word].append(index)

    def counts(self, forms: Mapping[str, float]) -> dict[int, float]:
        """For each text that has any of these phrases, the sum of their weights over all occurrences."""
        found: dict[int, float] = defaultdict(float)
        for phrase, weight in forms.items():
            if phrase.partition(" ")[0] not in self._holders:
                continue
            for index, count in self._known[phrase] if phrase in self._known else self._count(phrase):
                found[index] += weight * count
        return found

    def remember(self, phrases: Iterable[str]) -> None:
        """Count these phrases, and every word, ahead of time."""
        self._known = {phrase: self._count(phrase) for phrase in (*phrases, *self._holders)}

    def _count(self, phrase: str) -> list[tuple[int, int]]:
        holders = min((self._holders.get(word, ()) for word in phrase.split()), key=len, default=())
        return [(index, count) for index in holders if (count := self._texts[index].count(f" {phrase} "))]
