"""The rules that take a goal about names, quantifiers and probabilities down to arithmetic."""

from functools import lru_cache

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Rejected, Trace, is_core, require, rule
from checkers.kernel.lowering import is_integer, lower
from checkers.language.operators import OPERATORS
from checkers.language.terms import (
    BINDERS,
    ONE,
    ORIGIN,
    ZERO,
    Term,
    body_at,
    conj,
    disj,
    extent,
    fresh,
    implies,
    lt,
    subterms,
    var,
)

QUANTIFIERS = ("forall", "forall/2")


@rule(is_countable=True)
def recall(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Assume facts from earlier lines of the outline, wherever the step's hypotheses hold. data: their numbers."""
    if (context := trace.context) is None:
        raise Rejected("there is no outline")
    trace.uses_context = True
    trace.almost_sure_facts += context.ignores_null_sets
    missing = conj(*(h for h in context.assumed if h not in goal.hypotheses))
    return [goal.assuming(*(implies(missing, context.facts[int(line)]) for line in step.data))]


@rule(is_countable=True)
def generalise(goal: Goal, _step: Certificate, _trace: Trace) -> list[Goal]:
    """Prove a forall at a fresh variable, and P(A) == 1 by proving A at every outcome."""
    return [goal.showing(opened(goal.claim, goal.hypotheses))]


@rule(is_countable=False)
def generalise_surely(goal: Goal, _step: Certificate, _trace: Trace) -> list[Goal]:
    """The same, also for a random claim about all reals or vectors, which is more than countably many cases."""
    return [goal.showing(opened(goal.claim, goal.hypotheses, surely=True))]


def opened(formula: Term, context: tuple[Term, ...], surely: bool = False) -> Term:
    """A formula that implies this one if it holds for all values and outcomes that `context` leaves free."""
    if formula.op == "and":
        return conj(*(opened(part, context, surely) for part in formula.args))
    if formula.op == "implies":
        return implies(formula.args[0], opened(formula.args[1], (*context, formula.args[0]), surely))
    if formula.op in QUANTIFIERS and (surely or formula.args[1].op == "int" or not formula.random):
        x = fresh(formula.args[1].value, formula.args[1].op, (*context, formula))
        inner = lower(implies(extent(formula, x), body_at(formula, x)))
    elif formula.op == "eq" and formula.args[0].op == "P" and formula.args[1] == ONE:
        if any(t.random for t in context):
            return formula
        inner = formula.args[0].args[0]
    else:
        return formula
    return disj(formula, opened(inner, (*context, formula), surely))


@rule(is_countable=False)
def abstract(goal: Goal, _step: Certificate, _trace: Trace) -> list[Goal]:
    """Stand a variable in for each largest part that is not arithmetic. For vectors, see `smt`."""
    return [abstraction(goal)[0]]


@lru_cache(maxsize=1 << 8)
def abstraction(goal: Goal) -> tuple[Goal, "Abstraction"]:
    claim = (made := Abstraction()).of(goal.claim)
    return Goal.of(map(made.of, goal.hypotheses), claim), made


class Abstraction:
    def __init__(self) -> None:
        self.stand_ins: dict[Term, Term] = {}  # for each canonical atom
        self.legend: dict[Term, Term] = {}  # for each new variable, the first term that it stood for
        self._done: dict[Term, Term] = {}

    def of(self, term: Term, is_canonical: bool = False) -> Term:
        if term not in self._done:
            named = (*term.free, term.args[1]) if term.op in BINDERS else term.free
            require(not any(v.value.startswith("@") for v in named), "a variable has a stand-in's name")
            self._done[term] = term if is_core(term) else self._replaced(term, is_canonical)
        return self._done[term]

    def _replaced(self, term: Term, is_canonical: bool) -> Term:
        if term == ORIGIN:
            return ZERO
        if not is_opaque(term):
            return term.with_args(self.of(a, is_canonical) for a in term.args)
        atom = term if is_canonical else canonical(term)
        if not is_opaque(atom) or atom == ORIGIN:
            return self.of(atom, is_canonical=True)
        if atom not in self.stand_ins:
            stand_in = var(f"@{len(self.stand_ins)}", "int" if is_integer(atom) else "real")
            self.stand_ins[atom], self.legend[stand_in] = lt(0, stand_in) if atom.is_formula else stand_in, term
        return self.stand_ins[atom]


@lru_cache(maxsize=1 << 14)
def is_opaque(term: Term) -> bool:
    """Whether arithmetic must take the term as a whole. A sum is not, if its opaque parts ignore its index."""
    if term.value is not None or not OPERATORS[term.op].is_scalar:
        return not is_core(term)
    if term.op == "converges":
        return is_opaque(term.args[0]) or any(t.sort == "vector" for t in subterms(term))
    varying = [t for t in subterms(term.args[0]) if term.args[1] in t.free] if term.op in BINDERS else []
    # Reals can stand in for vectors in countably many equations, but x*u == v may fail for every real x.
    return any(is_opaque(t) or (t.op == "eq" and t.args[0].sort == "vector") for t in varying)
