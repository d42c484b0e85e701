"""Information: what is a function of what, independence of such functions, and conditional expectation.

joint(X, Y, ...) and history(X(k), k, a, b) are numbers that encode those values, one to one and measurably.
known(X, F) says that X is almost surely a function of F. conditional(X, F) is E(X | F), extended linearly as E is.
"""

from collections import Counter
from functools import partial

from checkers.kernel.certificate import require
from checkers.kernel.domain import HELD_FIXED
from checkers.kernel.lemmas import ALMOST_SURE, built
from checkers.kernel.lowering import integral
from checkers.kernel.signature import is_finite_range
from checkers.language.operators import AXIOMS, form
from checkers.language.terms import (
    BINDERS,
    OVER_OUTCOMES,
    TRUE,
    Term,
    body_at,
    call,
    conj,
    disj,
    eq,
    fresh,
    implies,
    in_range,
    le,
    lt,
    same,
    times,
)
from checkers.theories.probability import ANY, over_outcomes

_code = partial(form, outcomes="one", is_scalar=False, expansion=None, domain="", enclosure=None)
_code("joint", f"{ANY} {ANY}* -> number", latex=r"\mathrm{joint}", binds=None)
_code("history", f"{ANY} int number number -> number", latex=r"(#1)_{#3 \le #2 \le #4}", binds=in_range)
over_outcomes("known", f"{ANY} {ANY} -> claim", latex=r"#1\text{ is a function of }#2")
over_outcomes(
    "conditional", f"number {ANY} -> number; vector {ANY} -> vector", latex=r"\mathbb{E}[#1 \mid #2]", outcomes="some"
)

AXIOMS["conditional_order X Y Z"] = (
    "integrable(X) and integrable(Y) and P(X <= Y) == 1 implies conditional(X, Z) <= conditional(Y, Z)"
)
ALMOST_SURE.update(["conditional_order", "known_out", "independent_out", "nested_tower", "frozen"])


def _finite(*quantities: Term) -> Term:
    return conj(*(call("integrable", x) for x in quantities))


def _has_fixed_range(binder: Term) -> bool:
    return is_finite_range(binder) and not any(end.random for end in binder.args[2:])


def _parts_known(term: Term, given: Term, stops: tuple[Term, ...]) -> Term:
    if not term.random or term == given or (given.op == "joint" and term in given.args):
        return TRUE
    if term in stops:
        return call("known", term, given)
    if term.op in BINDERS and term.op not in OVER_OUTCOMES:
        x = fresh(term.args[1].value, term.args[1].op, [term, given])
        each = _parts_known(body_at(term, x), given, stops)
        if _has_fixed_range(term):
            return TRUE if each == TRUE else call("forall", each, x, *term.args[2:])
        if x not in each.free:
            return conj(each, *(_parts_known(arg, given, stops) for arg in term.args[2:]))
    elif term.op not in OVER_OUTCOMES and not (term.op == "app" and term.value.random):
        return conj(*(_parts_known(arg, given, stops) for arg in term.args))
    return call("known", term, given)


@built
def known_parts(term: Term, given: Term, *stops: Term) -> Term:
    """A term is known if its random parts are. They end at names, the stops, the given quantity and its members."""
    return implies(_parts_known(term, given, stops), call("known", term, given))


@built
def known_through(term: Term, middle: Term, given: Term) -> Term:
    """A function of something known is known."""
    return implies(conj(call("known", term, middle), call("known", middle, given)), call("known", term, given))


@built
def known_equal(term: Term, other: Term, given: Term) -> Term:
    """What almost surely equals something known is known."""
    return implies(conj(eq(call("P", same(term, other)), 1), call("known", other, given)), call("known", term, given))


@built
def known_member(past: Term, index: Term) -> Term:
    """A history gives each of its terms."""
    require(past.op == "history" and _has_fixed_range(past) and not index.random, "not a history and a fixed index")
    return implies(conj(integral(index), in_range(past, index)), call("known", body_at(past, index), past))


@built
def independent_groups(whole: Term, *pairs: Term) -> Term:
    """Functions of disjoint groups of independent quantities are independent. Each is followed by its group's joint."""
    parts, groups = pairs[::2], pairs[1::2]
    require(whole.op == "independent" and all(group.op == "joint" for group in groups), "not independent groups")
    require(Counter(x for group in groups for x in group.args) <= Counter(whole.args), "the groups overlap")
    known = (call("known", *pair) for pair in zip(parts, groups, strict=True))
    return implies(conj(whole, *known), call("independent", *parts))


@built
def independent_ranges(family: Term, a: Term, b: Term, c: Term, d: Term) -> Term:
    """Of independent terms, those from a to b are independent of those from c to d, if the ranges do not meet."""
    require(family.op == "independent_terms" and _has_fixed_range(family), "not a family with a fixed range")
    require(not any(end.random for end in (a, b, c, d)), "a range is random")
    body, index, low, high = family.args
    apart = conj(le(low, a), le(b, high), le(low, c), le(d, high), disj(lt(b, c), lt(d, a)))
    both = (call("history", body, index, *ends) for ends in ((a, b), (c, d)))
    return implies(conj(family, apart), call("independent", *both))


@built
def independent_images(family: Term, images: Term) -> Term:
    """A function of each of some independent terms gives independent terms."""
    require(all(f.op == "independent_terms" and _has_fixed_range(f) for f in (family, images)), "not two families")
    k, (low, high) = fresh(images.args[1].value, "int", [family, images]), images.args[2:]
    each = call("forall", call("known", body_at(images, k), body_at(family, k)), k, low, high)
    return implies(conj(family, le(family.args[2], low), le(high, family.args[3]), each), images)


@built
def tower(x: Term, given: Term) -> Term:
    """A conditional expectation is known, and has the same finite mean."""
    mean = call("conditional", x, given)
    return implies(_finite(x), conj(_finite(mean), call("known", mean, given), eq(call("E", mean), call("E", x))))


@built
def nested_tower(x: Term, more: Term, less: Term) -> Term:
    """Conditioning on more and then on less is conditioning on less."""
    twice = call("conditional", call("conditional", x, more), less)
    return implies(conj(_finite(x), call("known", less, more)), eq(twice, call("conditional", x, less)))


@built
def known_out(factor: Term, x: Term, given: Term) -> Term:
    """A known factor comes out of a conditional expectation. The product of two vectors is the inner one."""
    result = eq(call("conditional", times(factor, x), given), times(factor, call("conditional", x, given)))
    return implies(conj(call("known", factor, given), _finite(x, times(factor, x))), result)


@built
def independent_out(x: Term, given: Term) -> Term:
    """Conditioning on something independent changes no mean."""
    return implies(conj(call("independent", x, given), _finite(x)), eq(call("conditional", x, given), call("E", x)))


@built
def frozen(f: Term, g: Term, x: Term, y: Term, given: Term) -> Term:
    """E(f(X, Y) | F) is g(X), if X is known, Y is independent of F, and E(f(c, Y)) is g(c) for each fixed c."""
    require(f.op == g.op == f.args[0].op == "lambda" and not f.random and not g.random, "not two fixed functions")
    sorts = [binder.args[1].op for binder in (f, g, f.args[0])]
    require(sorts == ["vector" if t.sort == "vector" else "real" for t in (x, x, y)], "not their arguments")
    c = fresh("c", sorts[0], [f, g, y])
    whole, at_c = (body_at(body_at(f, first), y) for first in (x, c))
    each = call("forall/2", conj(_finite(at_c), eq(call("E", at_c), body_at(g, c))), c)
    needs = conj(call("known", x, given), call("independent", y, given), _finite(whole), each)
    return implies(needs, eq(call("conditional", whole, given), body_at(g, x)))


HELD_FIXED["conditional"] = lambda _, mean, claim: _parts_known(claim, mean.args[1], ())
