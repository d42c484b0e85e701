"""The search and the kernel together, on claims whose truth is known by construction, and on damaged evidence."""

import json
import re
from contextlib import suppress
from fractions import Fraction
from functools import cache

from gmpy2 import mpq

from checkers.encoding import evidence_data, read_evidence
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Kind, Obligation, link_goals
from checkers.kernel.rules import RULES
from checkers.kernel.verdict import Evidence, Shows, judge
from checkers.language.terms import call, conj, le, num
from checkers.search import strategy
from checkers.search.budget import Budget, OutOfTime
from checkers.search.decide import decide
from checkers.status import Status
from tests.kernel.rule_uses import HONEST
from tests.kernel.written import goal, step, z3
from tests.soundness import cases
from tests.soundness.cases import N, X, Y
from tests.soundness.oracle import Oracle, Undefined
from tests.soundness.properties import holds_on_random_cases, is_false

# Each holds with equality somewhere, so that most changes to it make it false.
TIGHT = [
    "exp(x) >= 1 + x",
    "x > 0 implies log(x) <= x - 1",
    "x >= 0 implies exp(x) >= 1 + x + x^2/2",
    "x >= 0 implies sin(x) <= x",
    "x >= 0 and y >= 0 implies 2*sqrt(x*y) <= x + y",
    "0 <= x <= 1 implies exp(x) <= 1 + 2*x",
    "floor(x) + floor(y) <= floor(x + y)",
    "n >= 0 implies 2^n >= n + 1",
    "n >= 0 implies sum(k, k, 1, n) == n*(n + 1)/2",
    "n >= 1 implies factorial(n) >= 2^(n - 1)",
    "sum((1/2)^k, k, 0, oo) <= 2",
]
TRUE_FORMS = [
    lambda f, g: call("le", 2 * f * g, f**2 + g**2),
    lambda f, g: call("le", 1 + f, call("exp", f)),
    lambda f, g: call("lt", f - 1, call("floor", f)),
    lambda f, g: call("le", call("abs", f + g), call("abs", f) + call("abs", g)),
    lambda f, g: call("eq", call("min", f, g) + call("max", f, g), f + g),
    lambda f, g: call("eq", call("sin", f) ** 2 + call("cos", f) ** 2, 1),
    lambda f, g: call("eq", call("log", call("exp", f)), f),
    lambda f, g: call("eq", call("sqrt", f**2), call("abs", f)),
]
NEIGHBOURS = {"le": "lt", "lt": "le", "eq": "le", "add": "sub", "sub": "add", "mul": "div", "sin": "cos", "exp": "log"}
JUNK = [None, True, -1, 0, 1, 2, 10**30, 0.5, "", "x", "0", "1/0", "0@0", "$x", "%n", "(and)", "(or)", [], {}, *RULES]


def link(claim):
    return Obligation(Kind.LINK, claim, claim)


def around(rng, point):
    """A range that holds the point, often at one of its ends."""
    ends = [(v, x - rng.choice([0, 1, 3]), x + rng.choice([0, Fraction(1, 8), 2])) for v, x in point.items()]
    return [side for v, low, high in ends for side in (le(low, v), le(v, high)) if rng.random() < 0.85]


def test_a_claim_with_a_planted_counterexample_is_never_proved():
    def check(rng):
        variables = rng.choice([(X,), (X,), (N,), (X, Y), (X, N)])
        f, point = cases.term(rng, rng.randint(2, 3), leaves=variables), cases.point(rng, variables)
        value = Oracle(point).value(f)
        exact = Fraction(*map(int, mpq(value).as_integer_ratio()))
        below = Fraction((exact * 10**9) // 1 - 1, 10**9)
        claim = call("lt", f, exact) if isinstance(value, mpq) else call("le", f, below)
        planted = Goal.of(around(rng, point), claim)
        assert not Oracle(point).truth(planted.formula)
        with suppress(OutOfTime):
            if certificate := strategy.prove(planted, Budget.of(10, 40)):
                assert not judge(link(planted), Evidence(Shows.PROOF, certificate)).status.proved, planted
        return True

    holds_on_random_cases("planted counterexamples", 20, check)


def test_a_true_claim_is_never_refuted_and_a_defined_one_never_undefined():
    def check(rng):
        f, g = (cases.term(rng, 2, leaves=(X, X, N)) for _ in range(2))
        claim, given = rng.choice(TRUE_FORMS)(f, g), around(rng, cases.point(rng, (X, N)))
        for kind, part in link_goals(given, claim).items():
            verdict = decide(Obligation(kind, part, part), 0.15)
            assert verdict.status not in (Status.REFUTED, Status.GAP), (given, claim)
            if verdict.status == Status.UNDEFINED:
                values = {v: Oracle({}).value(t) for v, t in verdict.evidence.witness.items()}
                at = Oracle({X: 0, N: 0, **values}, strict=True)
                with suppress(Undefined):
                    raise AssertionError((given, claim, at.truth(conj(*given, claim)), values))
        return True

    holds_on_random_cases("true claims", 15, check)


@cache
def proofs():
    """Goals and the evidence on them, as JSON text."""
    found = [(goal(text), Evidence(Shows.PROOF, certificate)) for text, certificate in HONEST]
    found += [(goal(text), decide(link(goal(text)), 10).evidence) for text in TIGHT]
    return [json.dumps([g.to_json(), evidence_data(e)]) for g, e in found if e]


def reworded(rng, text):
    """Change one word of the goal, and the same word in some or all of the certificate."""
    word = rng.choice(re.findall(r"\b(?:\d+|le|lt|eq|add|sub|mul|sin|exp)\b|%[a-z]", text[: text.index("], {")]))
    new = NEIGHBOURS.get(word) or (f"${word[1]}" if word[0] == "%" else str(int(word) + rng.choice([-1, 1, 2])))
    share = rng.choice([1, 0.5])
    return re.sub(rf"(?<!\w){word}\b", lambda _: new if rng.random() < share else word, text)


def damage(rng, data):
    """Replace, drop or copy one part of the JSON data."""
    places = [(data, key) for key in data]
    for parent, key in places:
        if isinstance(part := parent[key], dict | list):
            places += [(part, k) for k in (part if isinstance(part, dict) else range(len(part)))]
    (parent, key), (other, other_key) = rng.choices(places, k=2)
    if rng.random() < 0.25:
        del parent[key]
    else:
        parent[key] = json.loads(json.dumps(rng.choice([other[other_key], rng.choice(JUNK)])))


def test_damaged_evidence_never_proves_a_false_claim():
    is_known_false = cache(is_false)

    def check(rng):
        written, data = json.loads(reworded(rng, rng.choice(proofs())))
        for _ in range(rng.choice([0, 0, 1, 2])):
            damage(rng, data)
        try:
            claim, evidence = Goal.from_json(written), read_evidence(data)
        except ValueError:
            return False
        claim = Goal.of(claim.hypotheses, claim.claim)
        if not is_known_false(claim):
            return False
        assert not judge(link(claim), evidence).status.proved, (claim, data)
        return True

    holds_on_random_cases("damaged proofs", 200, check, share=0.15)


def test_a_forged_counterexample_never_refutes_a_true_claim():
    def check(rng):
        claim = goal(rng.choice(TIGHT[:-1]))
        witness = {
            v: rng.choice([num(cases.number(rng)), lower(cases.term(rng, 1, leaves=()))]) for v in claim.variables
        }
        certificate = rng.choice([step("evaluate"), step("assumption"), z3(), rng.choice(HONEST)[1]])
        verdict = judge(link(claim), Evidence(Shows.COUNTEREXAMPLE, certificate, witness))
        assert verdict.status == Status.UNKNOWN, (claim, witness)
        return True

    holds_on_random_cases("forged counterexamples", 60, check)
