"""bounded(X): some number is almost surely at least the size of X. Most means are seen to be finite in this way."""

from checkers.kernel.certificate import require
from checkers.kernel.lemmas import built, checker
from checkers.kernel.signature import Meanings, is_finite_range
from checkers.language.operators import AXIOMS
from checkers.language.terms import TRUE, Symbol, Term, body_at, call, conj, fresh, implies, le, lt, times
from checkers.theories.probability import over_outcomes

over_outcomes("bounded", "number|vector -> claim", latex=r"#1\text{ is bounded}")

AXIOMS["bounded_by X a b"] = "P(a <= X <= b) == 1 implies bounded(X)"
AXIOMS["bounded_norm U"] = "bounded(inner(U, U)) implies bounded(U)"

_OF_BOUNDED_RANGE = frozenset(["sin", "cos", "tanh", "atan", "erf"])
_KEEP_BOUNDS = frozenset(["add", "sub", "neg", "mul", "inner", "abs", "min", "max", "floor", "ceil", "exp", "ite"])


@checker
def bounded_parts(meanings: Meanings, whole: Term, *stops: Term) -> Term:
    """Sums, products, exp and the like of bounded parts are bounded. The parts end at the stops, and their names.

    A recurrence is bounded, by induction, if its formula is at each step so far, with its earlier values taken to be.
    """
    recurrences: list[Symbol] = []  # those whose formulas are being read

    def need(term: Term) -> Term:
        op, args = term.op, term.args
        if meanings.is_finitary(term) or op in _OF_BOUNDED_RANGE or term.is_formula or term.value in recurrences:
            return TRUE
        if term in stops or (op == "app" and term.value in (stop.value for stop in stops)):
            return call("bounded", term)
        if op in _KEEP_BOUNDS:
            return conj(*map(need, args))
        if op in ("average", "conditional") or (op in ("div", "pow") and not args[1].random):
            return conj(need(args[0]), le(0, args[1]) if op == "pow" else TRUE)
        if op == "pow" and not args[0].random:
            return conj(need(args[1]), lt(0, args[0]))
        if op in ("sum", "prod", "maxof") and is_finite_range(term) and not any(end.random for end in args[2:]):
            k = fresh(args[1].value, "int", [term, *stops, *meanings.signature.terms.values()])
            return TRUE if (each := need(body_at(term, k))) == TRUE else call("forall", each, k, *args[2:])
        if meanings.is_defined(term) and not any(arg.random for arg in args):
            return need(meanings.body(term))
        if meanings.signature.kind(term) == "recurrence" and not any(arg.random for arg in args):
            k = fresh("k", "int", [term, *stops, *meanings.signature.terms.values()])
            recurrences.append(term.value)
            each = need(meanings.body(term.with_args([k, *args[1:]])))
            start = meanings.signature.declarations[recurrences.pop()].start
            return TRUE if each == TRUE else call("forall", each, k, start, args[0])
        return call("bounded", term)

    return implies(need(whole), call("bounded", whole))


@built
def bounded_factor(small: Term, other: Term) -> Term:
    """A bounded factor keeps a mean finite. What is not random is bounded, and is its own mean."""
    needs = [call("bounded", small)] * small.random + [call("integrable", other)] * other.random
    return implies(conj(*needs), call("integrable", times(small, other)))


@checker
def integrable_name(meanings: Meanings, name: Term) -> Term:
    """A name has a finite mean if its formula has."""
    require(meanings.is_defined(name) and not any(arg.random for arg in name.args), "not a name at fixed arguments")
    return implies(call("integrable", meanings.body(name)), call("integrable", name))
