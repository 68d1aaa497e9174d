"""Construction schemas: the order in which blocks are joined, and the robots each joint takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

from teamform.errors import InputError

BLOCK_TYPES = "ABC"
MAX_BLOCKS = 40
MAX_ROBOTS = 20

# Tables I and II of Nitschke and Tolkamp, "Approaches to Dynamic Team Sizes".
NUMBERED_SCHEMAS = {
    1: "ABABABABAB",
    2: "ABABABABCB",
    3: "ABABABCBCB",
    4: "ABABCBCBCB",
    5: "ABCBCBCBCB",
    6: "CBCBCBCBCB",
    7: "CBCBCBCBBB",
    8: "CBCBCBBBBB",
    9: "CBCBBBBBBB",
    10: "CBBBBBBBBB",
}
_STANDARD_RULES = {"AB": 1, "BC": 2, "BB": 3}

# The paper's text spells some schemas with the Cyrillic letters that look like A, B and C.
_SPELLING = str.maketrans("\u0410\u0412\u0421", BLOCK_TYPES, "-\u2013,")


@dataclass(frozen=True)
class Schema:
    """A structure to build. Make one with `parse_schema`."""

    letters: str
    rules: tuple[tuple[str, int], ...] = ()
    """The user's own joint rules: a pair of block types in alphabetical order, and its robots."""

    @property
    def joints(self) -> tuple[int, ...]:
        """The robots needed to join each block to the one before. The first block takes one."""
        rules = _STANDARD_RULES | dict(self.rules)
        return (1, *(rules[pair] for pair in _pairs(self.letters)))

    def __str__(self) -> str:
        return self.letters


def parse_schema(text: str | int, rules: Mapping[str, int | str] | None = None) -> Schema:
    """Read a number from 1 to 10, or letters. `rules` adds or replaces joints: `{"AC": 2}`."""
    letters = _read_letters(text)
    own = _read_rules(rules or {})
    for pair in _pairs(letters):
        if pair not in own and pair not in _STANDARD_RULES:
            raise InputError(
                f"schema {letters} joins {pair[0]} to {pair[1]}, and only A-B, B-C and B-B have "
                f"standard rules; give a rule that says how many robots {pair} takes"
            )
    return Schema(letters, tuple(sorted(own.items())))


def check_size(robots: int) -> None:
    if not 1 <= robots <= MAX_ROBOTS:
        raise InputError(f"a team has from 1 to {MAX_ROBOTS} robots, not {robots}")


def _tidy(text: object) -> str:
    return "".join(normalize("NFKC", str(text)).upper().translate(_SPELLING).split())


def _pairs(letters: str) -> list[str]:
    return ["".join(sorted(pair)) for pair in pairwise(letters)]


def _read_letters(text: str | int) -> str:
    numbered = {str(number): letters for number, letters in NUMBERED_SCHEMAS.items()}
    letters = numbered.get(normalize("NFKC", str(text)).strip().lstrip("0")) or _tidy(text)
    if not letters or set(letters) - set(BLOCK_TYPES):
        raise InputError(
            f"schema {str(text)[:MAX_BLOCKS]!r} is neither a number from 1 to 10 "
            "nor a string of the letters A, B and C"
        )
    if len(letters) > MAX_BLOCKS:
        raise InputError(f"a schema may have {MAX_BLOCKS} blocks; this one has {len(letters)}")
    return letters


def _read_rules(rules: Mapping[str, int | str]) -> dict[str, int]:
    own: dict[str, int] = {}
    counts = {str(count): count for count in range(1, MAX_ROBOTS + 1)}
    for name, given in rules.items():
        pair = "".join(sorted(_tidy(name)))
        if len(pair) != 2 or set(pair) - set(BLOCK_TYPES):
            raise InputError(f"joint rule {name!r} must name two block types, such as AC")
        if (robots := counts.get(str(given))) is None:
            raise InputError(f"joint rule {name!r} must take from 1 to {MAX_ROBOTS} robots")
        if own.setdefault(pair, robots) != robots:
            raise InputError(f"joint {pair} has two rules; a rule holds in either order")
    return own
