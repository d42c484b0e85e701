"""Subtracts from the claim a multiple of a hypothesis, chosen so that an atom cancels."""

from collections.abc import Iterator
from functools import partial

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, call, le, lt, num
from checkers.numeric.roots import atoms_of, coefficients
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import free_subterms, is_inequality, lemma, product
from checkers.search.context import Context
from checkers.search.plans import SIDE, Plan, Ranked, glue, have, narrowed, rewrite


def _readings(h: Term, context: Context) -> Iterator[Term]:
    """The hypothesis, and its logarithm if it compares products of powers."""
    yield h
    forms = [context.form(side) for side in h.args] if context.samples.strict_sign(h.args[0]) == 1 else []
    if any(f.op in ("exp", "pow") and f.free for form in forms if form for f, _ in form.factors):
        yield call(h.op, call("log", h.args[0]), call("log", h.args[1]))


def _subtracted(goal: Goal, context: Context, h: Term, reading: Term, scale: Term, rest: Term, atom: Term) -> Plan:
    claim, gap = goal.claim, difference(reading)
    is_eliminated = atom.is_variable and atom not in rest.free
    hypotheses = context.without(atom) if is_eliminated else [g for g in goal.hypotheses if g != h]
    facts = [rest, lt(0, scale) if claim.op != rest.op else le(0, scale), reading]
    total = call(claim.op, 0, difference(rest) + scale * gap)
    plan = rewrite(claim, total, context.samples, glue(facts, [lemma("product_sign", scale, gap)]))
    if reading != h:
        a, b = h.args
        order = [lemma("log_order", a, b), lemma("log_order", b, a)]
        plan = have(lt(0, a), SIDE, have(reading, glue([h, lt(0, a)], order), plan))
    return have(rest, narrowed(rest, hypotheses, context), have(facts[1], SIDE, plan))


def eliminations(goal: Goal, context: Context) -> Iterator[Ranked]:
    f, samples = difference(goal.claim), context.samples
    linear = {a: parts[1] for a in atoms_of(f) if a.free and (parts := coefficients(f, a)).keys() <= {0, 1}}
    for h in goal.hypotheses:
        if not is_inequality(h) or h.free.isdisjoint(f.free) or (len(h.free) == 1 and not any(t.args for t in h.args)):
            continue
        for reading in _readings(h, context):
            form = context.form(difference(reading))
            if form is None or (core := form.hardest, 1) not in form.factors:
                continue
            others = num(form.content) * product({f: k for f, k in form.factors if f != core})
            for atom in (a for a in atoms_of(core) if a in linear):
                parts = coefficients(core, atom)
                if parts.keys() - {0, 1} or not samples.strict_sign(parts[1] * others):
                    continue
                scale = lower(linear[atom] / (parts[1] * others))
                is_strict = goal.claim.op == "lt" and not (h.op == "lt" and samples.strict_sign(scale))
                rest = lower(f - scale * difference(reading))
                if samples.sign(scale) == 1 and samples.allows((lt if is_strict else le)(0, rest)):
                    left = context.form(rest)
                    if left is not None:
                        remainder = (lt if is_strict else le)(0, left.term)
                        share = tuned.CANCELLING_GAINS[atom in free_subterms(remainder)]
                        if atom.is_variable and atom not in remainder.free:
                            links = sum(atom in g.free for g in goal.hypotheses if len(g.free) > 1)
                            share = tuned.ELIMINATING_GAINS[links != 1]
                        plan = partial(_subtracted, goal, context, h, reading, scale, remainder, atom)
                        yield Ranked(share * left.weight, plan)
