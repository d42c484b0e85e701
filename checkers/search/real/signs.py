"""Moves of algebra: the sign of a product from its factors, and logarithms or powers of both sides."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice

from checkers.kernel.canonical import Polynomial, canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, call, conj, le, lt, num, variables
from checkers.numeric.roots import atoms_of
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import atoms, is_inequality, is_root, lemma
from checkers.search.context import Context
from checkers.search.plans import MAIN, SIDE, USE, Apply, Plan, Ranked, glue, have, only, restate, split
from checkers.search.real.factoring import Form, weight
from checkers.search.refine import degree


def is_normal(goal: Goal, form: Form) -> bool:
    """Whether factoring would change nothing."""
    return [k for _, k in form.factors] == [1] and canonical(le(0, form.term)) == canonical(le(*goal.claim.args))


def vanishing(goal: Goal, context: Context) -> Iterator[Plan]:
    form = context.form(difference(goal.claim))
    if form and not form.content:
        yield restate(call(goal.claim.op, 0, 0), form.lemmas, SIDE)


def sign_change(f: Term, context: Context) -> Iterator[Plan]:
    """Split where f changes sign, at a value of a variable if there is one."""
    for x in variables(f):
        for zero in context.zeros(f, x):
            if (
                context.samples.divides(le(x, zero))
                and context.samples.divides(lt(x, zero))
                and context.samples.is_finite(zero)
            ):
                yield split(le(x, zero))
                return
    yield split(lt(0, f))


def by_factors(goal: Goal, context: Context) -> Iterator[Plan]:
    form, samples, op = context.form(difference(goal.claim)), context.samples, goal.claim.op
    if form is None:
        return
    mixed = [f for f, k in form.factors if k % 2 and samples.sign(f) is None]
    if len(mixed) > 1:
        yield from sign_change(min(mixed, key=weight), context)
        return
    if all(k == 1 for _, k in form.factors) and len(form.factors) <= 1:
        yield restate(call(op, 0, form.term), form.lemmas, MAIN)
        return
    facts: dict[Term, float] = {}
    lemmas: list[Lemma] = []
    powers = [num(form.content)]
    for f, k in form.factors:
        is_strict = op == "lt" or k < 0
        if k % 2 == 0 and (samples.sign(f) is None or not is_strict):
            lemmas.append(lemma("square_sign", f))
            facts |= {call("not", call("eq", f, 0)): weight(f)} if is_strict else {}
            f, k = f**2, k // 2
        else:
            facts[lt(0, f) if is_strict else le(0, f)] = weight(f)
        lemmas += [lemma("pow_sign", f, k)] if k != 1 else []
        powers.append(lower(f**k))
    partial = [reduce(Term.__mul__, powers[: i + 1]) for i in range(len(powers))]
    lemmas += [lemma("product_sign", a, b) for a, b in zip(partial, powers[1:], strict=False)]
    plan = glue(facts, lemmas, [*powers, *partial, *(f for f, _ in form.factors), *(f**2 for f, _ in form.factors)])
    plan = Apply("algebra", (call(op, 0, partial[-1]),), (USE, plan), form.lemmas)
    hardest = max(facts.values(), default=0)
    hard = [fact for fact, size in facts.items() if size and (size == hardest or size > tuned.LIGHT)]
    for fact in hard:
        plan = have(fact, only(goal.hypotheses, MAIN), plan)
    yield have(conj(*(fact for fact in facts if fact not in hard)), SIDE, plan)


def _sides(claim: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to write the claim with something on each side."""
    parts = polynomial(difference(claim))

    def apart(right: Polynomial) -> tuple[Term, Term]:
        left = {m: -c for m, c in parts.items() if m not in right}
        return lower(polynomial_term(left)), lower(polynomial_term(right))

    if ZERO not in claim.args:
        yield claim.args[0], claim.args[1]
    for atom in dict.fromkeys(atom for m in parts for atom, _ in m if atom.op in ("exp", "pow") and atom.free):
        having = {m: c for m, c in parts.items() if atom in dict(m)}
        yield apart(having)
        yield apart({m: c for m, c in parts.items() if m not in having})
    yield apart({m: c for m, c in parts.items() if c > 0})


def _has_power_factor(term: Term) -> bool:
    first, *others = (dict(m).keys() for m in polynomial(term) or [()])
    shared = [atom for atom in first if all(atom in other for other in others)]
    return any(atom.op in ("exp", "pow") and atom.free for t in shared for atom in (t, *t.args[1:] * (t.op == "div")))


def logarithms(goal: Goal, context: Context) -> Iterator[Ranked]:
    claim, samples = goal.claim, context.samples
    is_binomial = len(polynomial(difference(claim))) == 2 and all(a.op != "log" for a in atoms_of(difference(claim)))
    share = tuned.SEPARATING_GAIN if is_binomial else 1  # two products become one sum
    has_powers = degree([claim]) > tuned.HIGH_DEGREE
    is_raised = claim.args[0] == ONE and claim.args[1].op == "exp" and atoms(["log"], claim)  # by `exponentials`
    if is_raised or samples.sign(difference(claim)) == 0:
        return
    for a, b in list(dict.fromkeys(_sides(claim)))[: tuned.MAX_PARTS]:
        if samples.sign(b) != 1 or a == ZERO or min(len(polynomial(a)), len(polynomial(b))) > 2:
            continue
        logs = call(claim.op, call("log", a), call("log", b))
        is_given = any(samples.sign(difference(logs) - difference(h)) == 0 for h in goal.hypotheses if is_inequality(h))
        if not (has_powers or is_given or _has_power_factor(a) or _has_power_factor(b)):
            continue
        if samples.strict_sign(a) == 1:
            order = [lemma("log_order", a, b), lemma("log_order", b, a)]
            facts = [lt(0, a), lt(0, b)]
            plan = have(logs, MAIN, have(conj(*facts), SIDE, glue([logs, *facts], order)))
            yield Ranked(0 if is_given else share * context.weight(difference(logs)), plan)
        elif samples.divides(lt(0, a)):
            yield Ranked(tuned.SIGN_SPLIT_GAIN * context.weight(difference(claim)), split(lt(0, a)))


def exponentials(goal: Goal, context: Context) -> Iterator[Ranked]:
    """Turn a sum of logarithms into a product, unless that makes an exponential of the other terms."""
    f = difference(goal.claim)
    parts = polynomial(f)
    logs = [m for m in parts if any(atom.op == "log" for atom, _ in m)]
    if len(logs) > 1 and all(len(m) == 1 and m[0][1] == 1 for m in logs):
        unit = min(abs(parts[m]) for m in logs)
        if all((parts[m] / unit).denominator <= 4 and abs(parts[m]) <= 8 * unit for m in logs):
            power = call("exp", f / num(unit))
            raised = call(goal.claim.op, 1, power)
            order = [lemma("exp_zero"), lemma("exp_order", 0, *power.args), lemma("exp_order", *power.args, 0)]
            is_rational = all(m in logs or not any(atom.free for atom, _ in m) for m in parts)
            if is_rational and (size := context.weight(power - 1)) < weight(f):
                yield Ranked(size, have(raised, MAIN, glue([raised], order)))


def _radical_terms(f: Term) -> int:
    return len({tuple(atom for atom, k in m if is_root(atom) and atom.free and k % 2) for m in polynomial(f)} - {()})


def squaring(goal: Goal, context: Context, as_written: bool = False) -> Iterator[Ranked]:
    """Square both sides, where that leaves fewer roots."""
    claim = goal.claim
    radicals = _radical_terms(difference(claim))
    for a, b in dict.fromkeys(islice(_sides(claim), 1 if as_written else None)) if 0 < radicals <= 3 else ():
        squares = {s: s.args[0] if is_root(s) and s.args[1] == ONE / 2 else s**2 for s in (a, b)}
        radicands = [square for s, square in squares.items() if square in s.args]
        squared = call(claim.op, squares[a], squares[b])
        form = (
            context.form(difference(squared))
            if context.samples.sign(b) == 1 and context.samples.allows(squared)
            else None
        )
        if form and _radical_terms(form.hardest) < radicals:
            needs = conj(le(0, b), *(le(0, u) for u in radicands))
            lemmas = [lemma("product_sign", a - b, a + b), *(lemma("root_power", u, 2) for u in radicands)]
            yield Ranked(form.weight + 1, have(squared, MAIN, have(needs, SIDE, glue([squared, needs], lemmas))))
