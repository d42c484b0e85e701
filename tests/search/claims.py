"""Claims written as text, for the tests of search. The names c, j, k, m and n are integers."""

from checkers.kernel.certificate import Goal
from checkers.kernel.obligations import Kind, Obligation, assumptions, link_goals, range_goal
from checkers.language.parser import Scope, declare, parse_claim
from checkers.search.decide import decide

SCOPE = Scope(declare(dict.fromkeys("cjkmn", "int")))
AMPLE = 600


def goal(text, kind=Kind.LINK):
    """The text is the hypotheses and then the claim, separated by semicolons."""
    *given, claim = (parse_claim(part, SCOPE) for part in text.split(";"))
    if kind == Kind.EMPTY:
        return range_goal(assumptions([*given, claim]))
    return link_goals(assumptions(given), claim)[kind]


def obligation(text, kind=Kind.LINK):
    return Obligation(kind, goal(text, kind), goal(text, kind))


def verdict(text, kind=Kind.LINK):
    return decide(obligation(text, kind), AMPLE)


def witness(found):
    return {v.value: str(value) for v, value in found.evidence.witness.items()}


def with_premises(text, *premises):
    literal = goal(text)
    assumed = Goal.of([*literal.hypotheses, *(parse_claim(p, SCOPE) for p in premises)], literal.claim)
    return Obligation(Kind.LINK, assumed, literal)
