"""Printing and reading agree on random terms, and no text crashes the parser."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from checkers.kernel.lowering import lower
from checkers.kernel.obligations import link_goals
from checkers.language.codec import decode, encode
from checkers.language.errors import InputError
from checkers.language.parser import Scope, declare, parse
from checkers.language.printer import show
from tests.soundness import cases
from tests.soundness.cases import SCALE, count, seeds

SCOPE = Scope(declare(dict.fromkeys("jkmn", "int")))
PIECES = [
    *"()(),,+-*/^<>=.' 0129xkneπ²⁻≤−·∞¬|!\u00a0\u0301①",
    *("**", "<=", "1e5", "oo", " and ", " or ", "not ", " implies ", "sum(", "ite(", "log(", "min(", "P(", ", k, "),
]


def read_if_possible(text):
    """Text is refused as bad input, or it is a term that can be printed, stored and turned into goals."""
    with suppress(InputError):
        term = parse(text, SCOPE)
        printed, stored = show(term), encode(term)
        link_goals((), term) if term.is_formula else lower(term)
        return term, printed, stored
    return None


def assert_read_or_refused(text):
    if found := read_if_possible(text):
        term, printed, stored = found
        assert parse(printed, SCOPE) == term == decode(stored), text


def test_printing_then_parsing_gives_the_same_term():
    checked = 0
    for rng in seeds("printing", 200):
        built = rng.choice([cases.term, cases.formula])(rng, 4)
        written = parse(show(built), SCOPE)
        assert lower(written) == lower(built), built
        assert parse(show(written), SCOPE) == written == decode(encode(written)), built
        checked += 1
    count("printing and parsing", checked, 1)


def test_damaged_formulas_never_crash_the_parser():
    checked = 0
    for rng in seeds("text", 1000):
        text = list(show(cases.formula(rng, 2))) if rng.random() < 0.6 else rng.choices(PIECES, k=rng.randint(1, 8))
        for _ in range(rng.randint(1, 2)):
            position = rng.randrange(len(text) + 1)
            text[position : position + rng.randint(0, 2)] = rng.choices(PIECES, k=rng.randint(0, 1))
        assert_read_or_refused("".join(text))
        checked += 1
    count("random text", checked, 1)


@settings(max_examples=round(50 * SCALE), derandomize=True, database=None, deadline=None)
@given(st.text(max_size=6), st.sampled_from(["{}", "x < {}", "x{} > 1", "sum(k, {}, 1, 2)"]))
def test_any_unicode_is_read_or_refused(text, template):
    assert_read_or_refused(template.format(text))
