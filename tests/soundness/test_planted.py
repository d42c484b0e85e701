"""A claim that is false in a planted model is never proved, and the oracle agrees with the kernel's models."""

from contextlib import suppress
from functools import partial

import numpy as np

from checkers.kernel.obligations import Kind
from checkers.kernel.verdict import Evidence, Shows, judge
from checkers.language.terms import abstracted, conj, var
from checkers.proof.plan import plan
from checkers.runner.claims import read_claim
from checkers.search.budget import Budget, OutOfTime
from checkers.search.models import refute
from checkers.search.theories import descent
from tests.soundness import specimens
from tests.soundness.chance import FIRST_AXIS, Rule, TooFine
from tests.soundness.oracle import Unsure
from tests.soundness.properties import holds_on_random_cases

SORTS = {
    **dict.fromkeys("uvg", "vector"),
    **dict.fromkeys("XYZ", "random"),
    **dict.fromkeys("ab", "int -> real"),
    **dict.fromkeys("ct", "real"),
    **{"n": "int", "f": "real -> real", "F": "vector -> real", "W": "int -> random"},
}
# For each theory: hypotheses, and terms that its inequalities compare.
THEORIES = [
    (
        "norm(u) <= 1; norm(v) == 1; inner(u, v) >= 0; inner(u, v) == 0; 0 <= c <= 1; c > 0; g == u - c*v; u == v",
        "inner(u, v); norm(u)*norm(v); norm(u + v); norm(u) + norm(v); norm(u - v)^2; norm(u)^2; norm(u)^2 + norm(v)^2;"
        "norm(g)^2; inner(g, u - v); c*norm(v)^2; norm(c*u + (1 - c)*v); 0; 1",
    ),
    (
        "convex(F); concave(F); strongly_convex(F, c); smooth(F, t); lipschitz(F, t); minimiser(F, v); c > 0; t > 0;"
        "subgradient(F, u, g); 0 <= c <= 1",
        "F(u) - F(v); F(v) - F(u); inner(g, u - v); t*norm(u - v); c*norm(u - v)^2; t*norm(u - v)^2; norm(g); t; 0;"
        "F(c*u + (1 - c)*v); c*F(u) + (1 - c)*F(v); F(u) + F(v); 2*F((u + v)/2)",
    ),
    (
        "smooth(F, t); convex(F); strongly_convex(F, c); t > 0; c > 0; c*t <= 1; minimiser(F, v)",
        "F(u) - F(v); inner(grad(F, u), u - v); norm(grad(F, u))^2*c; F(u) - F(u - c*grad(F, u)); t*norm(u - v)^2; 0;"
        "inner(grad(F, u) - grad(F, v), u - v); norm(grad(F, u) - grad(F, v)); t*norm(u - v)",
    ),
    (
        "n >= 1; n >= 0; c >= 0; forall(a(i) >= 0, i, 1, n); forall(a(i) <= b(i), i, 1, n); forall(b(i) >= 0, i, 1, n);"
        "forall(a(i + 1) <= a(i), i, 0, oo); forall(a(i + 1) <= c*a(i), i, 0, n); forall(a(i) <= c, i, 1, n);"
        "convex(f)",
        "sum(a(i), i, 1, n); sum(b(i), i, 1, n); sum(a(i), i, 1, n)^2; n*sum(a(i)^2, i, 1, n);"
        "sum(a(i)*b(i), i, 1, n);"
        "a(n); a(0); a(1) - a(n); n*c; n*a(n); sum(a(i) - a(i + 1), i, 1, n); maxof(a(i), i, 1, n); c^n*a(0); 0;"
        "prod(1 + a(i), i, 1, n); exp(sum(a(i), i, 1, n)); sum(f(a(i)), i, 1, n); f(sum(a(i), i, 1, n))",
    ),
    (
        "X >= 0; X <= Y; E(X) == 0; t > 0; abs(X) <= t; independent(X, Y); independent(Y, Z); subgaussian(X, t);"
        "convex(f); n >= 1; independent_terms(W(i), i, 1, n); forall(E(W(i)) == 0, i, 1, n)",
        "E(X); E(Y); E(X)^2; E(X^2); Var(X); Var(X + Y); Var(X) + Var(Y); E(X*Y); E(X)*E(Y); t*P(X >= t); t^2; 0;"
        "t^2*P(abs(X - E(X)) >= t); P(X >= t); P(Y >= t); P(X >= 0 or Y >= 0); E(f(X)); f(E(X)); E(exp(X)); exp(E(X));"
        "E(sum(W(i), i, 1, n)^2); sum(E(W(i)^2), i, 1, n); E(conditional(X, Y)^2)",
    ),
]
FINITE = "s(1); s(2); B(1); -B(1); s(1)*s(2); s(1) + B(2); D(1); 0; 1; U(1); U(1) - 1/2"


def in_some_model(rng, names):
    outer, meant = specimens.world(rng.choice([1, 2, 2])), {}
    for symbol in names.symbols.values():
        if symbol.random and symbol.parameters:
            meant[symbol] = outer, abstracted(specimens.of(rng, "s(k); s(1); k*B(k)"), var("k", "int"))
        else:
            meant[symbol] = outer, specimens.of(rng, FINITE) if symbol.random else specimens.function(rng, symbol)
    for v in names.terms.values():
        meant[v] = outer.value(specimens.of(rng, {"real": "special", "int": "0; 1; 2; 3"}.get(v.op, v.op)))
    return outer.where(meant)


def planted(rng):
    """A claim that fails in a model, by as little as a few round factors allow, with hypotheses that hold in it."""
    hypotheses, terms = (text.split(";") for text in rng.choice(THEORIES))
    left, right = rng.sample(terms, 2)
    names = read_claim("0 <= 1", [], SORTS).names
    world = in_some_model(rng, names)

    def holds(text):
        with np.errstate(all="ignore"):
            return bool(np.all(world.space.almost_surely(world.value(names.claim(text)))))

    claims = [
        f"{a} {sign} {factor}*({b})"
        for sign, factor in (("<=", 1), ("<", 1), ("<=", 0.5))
        for a, b in ((left, right), (right, left))
    ]
    try:
        given = [h for h in hypotheses if rng.random() < 0.8 and holds(h)]
        claim = next(text for text in claims if not holds(text))
    except TooFine as error:
        raise Unsure from error
    step = read_claim(claim, given, SORTS)
    return step, next(check.obligation for check in plan(step, {})[1] if check.obligation.kind == Kind.LINK)


def test_a_claim_with_a_planted_model_is_never_proved():
    def check(rng):
        step, link = planted(rng)
        with suppress(OutOfTime):
            if certificate := descent.prove(link.goal, Budget.of(60, 80), link.context):
                assert not judge(link, Evidence(Shows.PROOF, certificate)).status.proved, (step.given, step.claim)
        return True

    holds_on_random_cases("planted models", 8, check)


def world_of(model):
    world = specimens.world(model.dimension)
    chances = np.array([world.value(p) for p in model.chances]).reshape(-1, *[1] * FIRST_AXIS)
    outcome = np.arange(len(chances)).reshape(chances.shape)
    world.space.rules[FIRST_AXIS], world.space.axes["outcome",] = Rule(outcome, chances, outcome < 0), FIRST_AXIS

    def value(name, args):
        flat = (x for arg in args for x in (arg if isinstance(arg, tuple) else [arg]))
        found = list(map(world.where({var(f"#{i}"): x for i, x in enumerate(flat)}).value, model.values[name]))
        if name.random:
            return sum((outcome == i) * x for i, x in enumerate(found))
        return tuple(found) if name.sort == "vector" else found[0]

    variables = {name: value(name, ()) for name in model.values if name.is_variable}
    return world.where(variables | {name.value: partial(value, name) for name in model.values if name.op == "app"})


def test_the_oracle_confirms_each_model_that_the_kernel_accepts():
    def check(rng):
        step, link = planted(rng)
        verdict = judge(link, refute(link, Budget.of(600, 60)))
        if not verdict.evidence or verdict.evidence.model.continued or verdict.evidence.model.dimension > 2:
            return False
        world = world_of(verdict.evidence.model)
        with np.errstate(all="ignore"):
            assert np.all(world.value(conj(*step.given))) and not np.all(world.value(step.claim)), (
                verdict.evidence.model
            )
        return True

    holds_on_random_cases("models confirmed", 10, check)
