"""Quantifiers and equality."""

from functools import partial

from checkers.kernel.certificate import require
from checkers.kernel.evaluate import Evaluator, connect
from checkers.kernel.lemmas import built
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import integral
from checkers.kernel.statements import Instance
from checkers.language.operators import abbreviation, form
from checkers.language.terms import (
    BINDERS,
    INFINITY,
    OVER_OUTCOMES,
    TRUE,
    Term,
    body_at,
    call,
    conj,
    everywhere,
    extent,
    fresh,
    implies,
    in_range,
    le,
    negate,
    same,
)


def _forall(body: Term, k: Term, low: Term, high: Term) -> Term:
    if high != INFINITY:
        return call("forall", body, k, low, high)
    index = fresh(k.value, "int", [low, call("forall/2", body, k)])
    return call("forall/2", implies(le(low, index), body_at(call("forall/2", body, k), index)), index)


def _at_each(over: Evaluator, formula: Term) -> bool | None:
    return connect(False, (inner.truth(formula.args[0]) for inner in over.indices(formula)))


_binder = partial(form, outcomes="one", is_scalar=False, domain="")
_RANGED, _WHOLE = "claim int number number|oo -> claim", "claim int|real|vector -> claim"
_binder("forall", _RANGED, latex="", binds=in_range, expansion=_forall, enclosure=_at_each)
_binder(
    "exists",
    _RANGED,
    latex="",
    binds=in_range,
    expansion=lambda body, *rest: negate(_forall(negate(body), *rest)),
    enclosure=None,
)
_binder("forall/2", _WHOLE, latex=r"\forall\, #2 : #1", binds=everywhere, expansion=None, enclosure=None)
_binder(
    "exists/2",
    _WHOLE,
    latex=r"\exists\, #2 : #1",
    binds=everywhere,
    expansion=lambda body, x: negate(call("forall/2", negate(body), x)),
    enclosure=None,
)
_binder(
    "lambda",
    "number|vector|claim|function int|real|vector -> function",
    latex=r"#2 \mapsto #1",
    binds=everywhere,
    expansion=None,
    enclosure=None,
)
abbreviation(
    "indicator",
    "claim -> number",
    latex=r"\mathbf{1}\{#\}",
    domain="",
    expansion=lambda event: call("ite", event, 1, 0),
)


@built
def restated(formula: Term) -> Instance:
    """A claim follows from itself. An outline uses this to prove an intermediate claim."""
    return Instance((formula,), formula)


@built
def specialised(formula: Term, value: Term) -> Instance:
    """A forall holds at any value in its range."""
    require(formula.op in QUANTIFIERS and formula.args[1].sort == value.sort, "not a forall and a value")
    is_whole = integral(value) if formula.args[1].op == "int" else TRUE
    return Instance((conj(is_whole, extent(formula, value)), formula), body_at(formula, value))


def _equal_arguments(a: Term, b: Term, first: int) -> list[Term]:
    is_alike = (a.op, a.value, len(a.args)) == (b.op, b.value, len(b.args)) and a.args
    require(is_alike and a.op not in OVER_OUTCOMES and a.op != "converges", "not one operation on values")
    return [same(x, y) for x, y in zip(a.args[first:], b.args[first:], strict=True) if "oo" not in x.sort or x != y]


@built
def congruent(a: Term, b: Term) -> Instance:
    """One operation gives equal values on equal arguments. Binders must share their body."""
    shared = 2 if a.op in BINDERS else 0
    require(a.args[:shared] == b.args[:shared], "not the same body")
    return Instance((conj(*_equal_arguments(a, b, shared)),), same(a, b))


@built
def extensional(a: Term, b: Term) -> Instance:
    """One binder gives equal values on bodies that agree throughout its range."""
    require(a.op in BINDERS and a.op == b.op and a.args[1].op == b.args[1].op, "not one binder")
    x = fresh(a.args[1].value, a.args[1].op, [a, b])
    agree = same(body_at(a, x), body_at(b, x))
    is_ranged = a.op in ("sum", "prod", "maxof", "forall")
    each = call("forall", agree, x, *a.args[2:]) if is_ranged else call("forall/2", implies(extent(a, x), agree), x)
    return Instance((conj(*_equal_arguments(a, b, 2), each),), same(a, b))
