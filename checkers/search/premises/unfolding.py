"""Proves a claim about defined numbers by writing their formulas in place, where the scalar tactics can see them."""

from checkers.kernel.certificate import Certificate, Goal, is_core
from checkers.kernel.signature import Meanings
from checkers.kernel.statements import Context
from checkers.language.terms import Term, binds
from checkers.search.atoms import lemma
from checkers.search.budget import Budget
from checkers.search.engine import Engine
from checkers.search.plans import MAIN, Only, have
from checkers.search.theories import descent


def _in_place(term: Term, meanings: Meanings, opened: dict[Term, Term]) -> Term:
    if binds(term) or (not term.args and term.op != "app"):
        return term
    if meanings.signature.kind(term) != "definition":
        return term.with_args(_in_place(arg, meanings, opened) for arg in term.args)
    if term not in opened:
        opened[term] = _in_place(meanings.body(term), meanings, opened)
    return opened[term]


def prove(goal: Goal, kernel: Context, budget: Budget) -> Certificate | None:
    """None at once, unless the claim has definitions and nothing but arithmetic beneath them."""
    opened: dict[Term, Term] = {}
    claim = _in_place(goal.claim, kernel.meanings, opened)
    if not opened or not is_core(claim):
        return None
    plan = have(claim, Only(is_core, MAIN), descent.arithmetic(*(lemma("definition", name) for name in opened)))
    return Engine([lambda g, c: iter([plan]) if g == goal else descent.propose(g, c)], budget, kernel).prove(goal)
