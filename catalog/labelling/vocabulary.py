"""Finding the words of vocabulary.toml in a name. Lookups are by dictionary: compiling patterns slows start-up."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

LONGEST_TEXT = 400
_LONGEST_WORD, _LONGEST_PHRASE = 40, 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_THOUSANDS = re.compile(r"(?<=\d)[,._ '](?=000(?!\d))")
_WORD = re.compile(r"[^\W\d_]+|\d+|[%‰€£#/]")


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def _folded(text: str) -> str:
    return _unaccented(text).casefold().replace("ł", "l").replace("ı", "i").replace("đ", "d")


def words_of(text: str) -> tuple[str, ...]:
    """`Einwohner je km²` and `einwohnerJeKm2` both give einwohner, je, km, 2."""
    spaced = _CAMEL.sub(" ", _THOUSANDS.sub("", _unaccented(text[:LONGEST_TEXT])))
    return tuple(word[:_LONGEST_WORD] for word in _WORD.findall(_folded(spaced)))


class WordList:
    """Lists of words, each under a key, in the notation that vocabulary.toml describes."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._keys: dict[str, list[str]] = defaultdict(list)
        for key, entries in lists.items():
            for entry in _folded(entries).split():
                self._keys[entry].append(key)

    def find(self, words: tuple[str, ...]) -> Iterator[tuple[str, int, int]]:
        """Each match as its key and the range of words that it spans."""
        for start in range(len(words)):
            for stop in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                phrase = "_".join(words[start:stop])
                spellings = [phrase, *_parts(phrase, inner=stop == start + 1)]
                if start == 0 and stop < len(words):
                    spellings.append(f"^{phrase}")
                if start > 0 and stop == len(words):
                    spellings.append(f"{phrase}$")
                for spelling in spellings:
                    for key in self._keys.get(spelling, ()):
                        yield key, start, stop


def _parts(phrase: str, *, inner: bool) -> list[str]:
    size = len(phrase)
    if not inner:
        return [f"{phrase[:stop]}*" for stop in range(phrase.rindex("_") + 2, size + 1)]
    starts = [f"{phrase[:stop]}*" for stop in range(1, size + 1)]
    ends = [f"*{phrase[start:]}" for start in range(size)]
    return starts + ends + [f"*{phrase[a:b]}*" for a in range(size) for b in range(a + 1, min(a + 16, size) + 1)]


@cache
def word_list(section: str) -> WordList:
    """One section of the vocabulary, whose entries are either words or tables that hold `words`."""
    entries = vocabulary()[section]
    return WordList({key: entry if isinstance(entry, str) else entry["words"] for key, entry in entries.items()})
