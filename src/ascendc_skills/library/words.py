"""Text as search sees it: English stems, the parts of API names, and single Chinese characters."""

import re

from Stemmer import Stemmer

CHINESE = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[A-Za-z0-9_]+|[{CHINESE}]")
_PART = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Za-z][a-z]*[0-9]*|[0-9]+")
_STEMMER = Stemmer("english", 0)
# Words that shape a question, and say nothing of its subject.
_FUNCTION_WORDS = """a about after all also am an and any are as at be because been before being both but by can cannot
could did do does doing don each else for from get gets give gives go goes got had has have how i if in instead into is
isn it its just like me much must my need no not of off on one only or other our out over own right s should so some still
such t than that the their them then there these they this those to too up us use used using very want was way we were
what when where whether which while who why will with without would you your"""
STOP = frozenset(_STEMMER.stemWords(_FUNCTION_WORDS.split()))
STOP_CHINESE = frozenset("的了吗呢吧啊是在和与或就都也还我你它这那有把被给要该么怎什为哪如何个些之以及而但却很能会可")


class _Stems(dict[str, str]):
    """For each token, itself and then its parts: `DataCopyPad` gives `datacopypad data copi pad`."""

    def __missing__(self, token: str) -> str:
        parts = [] if token.isalpha() and (token.islower() or token.istitle()) else _PART.findall(token)
        whole = token.replace("_", "") or token
        self[token] = " ".join(_STEMMER.stemWords([each.lower() for each in (whole, *parts * (len(parts) > 1))]))
        return self[token]


class Splitter:
    """Remembers the tokens that it has seen, so use one for a body of text and then let it go."""

    def __init__(self) -> None:
        self._stems = _Stems()

    def tokens(self, text: str) -> list[str]:
        """Each is a word, followed by its parts if it has several."""
        return list(map(self._stems.__getitem__, _TOKEN.findall(text)))

    def phrase(self, text: str) -> str:
        return " ".join(token.partition(" ")[0] for token in self.tokens(text))
