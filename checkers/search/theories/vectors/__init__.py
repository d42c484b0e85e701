"""Tactics for claims about vectors. They restate a claim until `squares` can write it as a sum of what is known."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from checkers.kernel.certificate import Goal, Lemma, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, FALSE, Term, abstracted, call, conj, conjuncts, disj, eq, le, subterms
from checkers.numeric.roots import roots
from checkers.numeric.samples import difference
from checkers.search.atoms import is_inequality, lemma, replaced
from checkers.search.context import Context
from checkers.search.plans import MAIN, Apply, Plan, by, done, having, in_turn, linear, split
from checkers.search.theories.descent import Plans, arithmetic, at_once, further_facts
from checkers.search.theories.vectors.forms import has_vector, leaves
from checkers.search.theories.vectors.knowledge import plain_parameters
from checkers.search.theories.vectors.ledger import Ledger, by_scalars
from checkers.search.theories.vectors.parameters import Parameters, atoms_in, is_atom, normed
from checkers.search.theories.vectors.restating import pieces, sides_to_square
from checkers.search.theories.vectors.squares import by_squares

_MOST_PAIRS, _MOST_FACTS = 8, 20


def facts_about(atom: Term, _earlier: Sequence[Term], _kernel: object) -> Iterator[Lemma]:
    """An inner product with one sum is a sum of inner products."""
    totals = [v for v in atom.args if v.op == "sum"] if atom.op == "inner" else []
    if len(totals) == 1:
        [total] = totals
        yield lemma("sum_inner", abstracted(*total.args[:2]), *total.args[2:], atom.args[atom.args[0] == total])


def propose(goal: Goal, context: Context) -> Plans:
    claim = goal.claim
    for h in goal.hypotheses:
        for v, value in (h.args, h.args[::-1]) if h.op == "eq" else ():
            if v.op == "vector" and v not in value.free and not value.random and v in _free_elsewhere(goal, h):
                yield Apply("substitution", (v, value), (linear(), by(propose)))
                return
    if claim.op == "eq" and claim.args[0].sort == "vector":
        gap = lower(claim.args[0] - claim.args[1])
        yield _from([le(call("inner", gap, gap), 0)], linear(lemma("inner_positive", gap)))
    elif claim.op == "eq":
        yield _from([le(*claim.args), le(*claim.args[::-1])], linear())
    elif claim.op == "not" and claim.args[0].op == "eq" and has_vector(claim):
        yield split(claim, linear(), having([(FALSE, by(_contradiction))], linear()))
    elif is_inequality(claim):
        yield from _inequality(goal, context)


def _free_elsewhere(goal: Goal, hypothesis: Term) -> frozenset[Term]:
    return frozenset[Term]().union(*(t.free for t in goal.terms if t != hypothesis))


def _from(parts: Sequence[Term], then: Plan) -> Plan:
    return having([(part, by(propose)) for part in parts], then)


def _contradiction(_goal: Goal, _context: Context) -> Plans:
    yield _from([le(1, 0)], linear())


def _inequality(goal: Goal, context: Context) -> Plans:
    from checkers.search.theories.convexity.facts import instances

    claim = goal.claim
    if len(parts := pieces(claim)) > 1:
        yield _from(parts, linear())
        return
    if (cases := _by_cases(claim)) is not None:
        yield cases
        return
    plain = plain_parameters(goal, context)
    yield from islice(_by_first_case(goal, plain), 1)
    for _, high, squared in sides_to_square(claim):
        if plain.holds(le(0, high)):
            reason = by_scalars(claim, [squared, *plain.hypotheses])
            yield _from([squared], Ledger(goal.assuming(squared), context).plan(reason))
            break
    others = further_facts(goal, context)
    wider = goal.assuming(*map(Ledger(goal, context).instance, others))
    few = instances(wider, is_rich=False)

    def levels() -> Iterator[Sequence[Lemma]]:
        yield *others, *few
        if (many := instances(wider, is_rich=True)) != few:
            yield *others, *many

    yield from in_turn(by_squares(goal, levels(), context))
    yield None
    for h in (h for h in goal.hypotheses if h.op == "or" and all(part.op == "eq" for part in h.args)):
        rest = conj(*h.args[1:]) if len(h.args) == 2 else Term("or", h.args[1:])
        if not any(part in goal.hypotheses for part in (*h.args, rest)):
            yield split(h.args[0], MAIN, having([(rest, linear())], MAIN))
            break
    facts = (*others, *few, *_cauchy_schwarz(goal))
    yield from done(at_once(goal, context, facts)) if len(facts) <= _MOST_FACTS else ()
    if len(facts) + len(goal.hypotheses) <= _MOST_FACTS and not any(t.op in BINDERS for t in leaves(claim)):
        yield arithmetic(*facts)


def _by_first_case(goal: Goal, plain: Parameters) -> Iterator[Plan]:
    """An inequality, such as that of an induction, is assumed for all but one value of an integer in the claim."""
    for h in (h for h in goal.hypotheses if h.op == "implies" and is_inequality(h.args[1])):
        for guard in conjuncts(h.args[0]):
            if guard.op == "le" and is_core(guard) and len(guard.free) == 1 and guard.free <= goal.claim.free:
                [n] = guard.free
                for value in roots(difference(guard) + 1, n) if n.op == "int" and not plain.holds(guard) else ():
                    if plain.holds(disj(guard, eq(n, value))):
                        yield split(guard, by(propose), Apply("substitution", (n, value), (linear(), MAIN)))


def _by_cases(claim: Term) -> Plan | None:
    """Split on an abs, min, max or ite that is not inside an atom."""
    for t in subterms(claim, enter=lambda t: not is_atom(t) and t.op not in ("sum", "prod", "series")):
        if t.op in ("abs", "min", "max", "ite") and t.sort == "number":
            a, b = (t.args[0], -t.args[0]) if t.op == "abs" else t.args[-2:]
            condition = t.args[0] if t.op == "ite" else le(a, b) if t.op == "min" else le(b, a)
            cases = [having([(replaced(claim, {t: value}), by(propose))], arithmetic()) for value in (a, b)]
            return split(condition, *cases)
    return None


def _cauchy_schwarz(goal: Goal) -> Iterator[Lemma]:
    atoms = atoms_in(*(t for t in goal.terms if has_vector(t) and all(a.sort != "claim" for a in leaves(t))))
    sized = [v for t in atoms if (v := normed(t) or (t.args[0] if t.op == "inner" and len(set(t.args)) == 1 else None))]
    pairs = [t.args for t in atoms if t.op == "inner" and len(set(t.args)) == 2]
    for pair in islice(dict.fromkeys([*pairs, *combinations(dict.fromkeys(sized), 2)]), _MOST_PAIRS):
        yield lemma("cauchy_schwarz", *pair)
