"""The certificate rules. Each takes a goal and returns the goals that, once proved, prove it."""

from fractions import Fraction

from flint import ctx, fmpq

from checkers.kernel import lemmas, logic, series  # noqa: F401  (they declare rules)
from checkers.kernel.boxes import Box, evaluator_over, halves
from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import COUNTABLE, MALFORMED, Certificate, Goal, Rejected, is_core, require, rule
from checkers.kernel.certificate import RULES as RULES
from checkers.kernel.certificate import Trace as Trace
from checkers.kernel.evaluate import MAX_TERMS, truth_at
from checkers.kernel.field import Field
from checkers.kernel.lowering import integral, lower
from checkers.kernel.statements import Context
from checkers.language.numbers import read_rational
from checkers.language.terms import Term, conj, conjuncts, eq, implies, le, lt, negate, substitute

# A later z3 may need more work than the one that found the certificate.
_EFFORT_MARGIN = 4


# These treat whatever is not arithmetic as a function of its arguments' values, which E(...) and the like are not.
_ARITHMETIC_ONLY = frozenset({"algebra", "monotone", "enclose"})


def check(goal: Goal, certificate: Certificate, context: Context | None = None, may_ignore: bool = False) -> Trace:
    """Raise Rejected unless the certificate proves the goal or, if null sets may be ignored, does so almost surely."""
    trace, pending = Trace(context), [(goal, certificate, may_ignore)]
    while pending:
        goal, step, may_ignore = pending.pop()
        left, may_ignore = apply_within(goal, step, trace, may_ignore, len(step.children))
        pending += reversed([(subgoal, child, may_ignore) for subgoal, child in zip(left, step.children, strict=True)])
    return trace


def apply_within(
    goal: Goal, step: Certificate, trace: Trace, may_ignore: bool, expected: int
) -> tuple[list[Goal], bool]:
    """As `apply`, where it may or may not be enough to prove the goal almost surely. Says the same of those left."""
    before = trace.almost_sure_facts
    left = apply(goal, step, trace, expected)
    if trace.context and not may_ignore:
        may_ignore = all(map(trace.context.meanings.is_finitary, goal.terms))
    require(may_ignore or trace.almost_sure_facts == before, "a fact that holds almost surely is used at every outcome")
    return left, may_ignore and step.rule in COUNTABLE


def apply(goal: Goal, step: Certificate, trace: Trace, expected: int | None = None) -> list[Goal]:
    """The goals that one rule leaves. The step's children play no part."""
    try:
        require(goal == Goal.of(goal.hypotheses, goal.claim) and all(t.is_formula for t in goal.terms), "not a goal")
        if step.rule in _ARITHMETIC_ONLY:
            terms = (*goal.terms, *step.terms, *(t for lemma in step.lemmas for t in lemma.terms))
            require(all(map(is_core, terms)), f"the rule {step.rule!r} is for arithmetic alone")
        left = RULES[step.rule](goal, step, trace)
    except MALFORMED as error:
        raise Rejected(f"the rule {step.rule!r} does not apply: {error!r}") from error
    require(expected in (None, len(left)), f"the rule {step.rule!r} leaves {len(left)} goals")
    trace.rules.add(step.rule)
    return left


def _facts(step: Certificate, trace: Trace) -> list[Term]:
    return [lemmas.used(lemma, trace).formula for lemma in step.lemmas]


@rule(is_countable=True)
def assumption(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Each part of the claim is a hypothesis, or is plainly true, after rearranging."""
    known = set(map(canonical, goal.hypotheses))
    for part in map(canonical, conjuncts(goal.claim)):
        require(part in known or truth_at(part, {}) == (True, False), f"{part} is not a hypothesis")
    return []


@rule(is_countable=True)
def evaluate(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """The goal evaluates to true without a value for any variable."""
    holds, numeric = truth_at(goal.formula, {})
    require(holds, "evaluation does not confirm the goal")
    trace.numeric |= numeric
    return []


@rule(is_countable=True)
def smt(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """z3 refutes the negated goal with the lemmas. terms: those to hide. data: engine, effort."""
    from checkers.kernel.smt import Query, is_unsatisfiable  # z3 is slow to load

    engine, effort = step.data
    query = Query(goal.assuming(*_facts(step, trace)), str(engine), map(lower, step.terms))
    require(is_unsatisfiable(query, _EFFORT_MARGIN * int(effort)), "z3 does not confirm the goal")
    trace.queries.append(query.text)
    return []


@rule(is_countable=True)
def keep(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Forget hypotheses. data: the positions of those that stay."""
    return [Goal.of((goal.hypotheses[int(i)] for i in step.data), goal.claim)]


@rule(is_countable=True)
def have(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Prove each of the terms in turn and assume it from then on. The lemmas are assumed throughout."""
    goal = goal.assuming(*_facts(step, trace))
    steps = [goal.assuming(*step.terms[:i]).showing(formula) for i, formula in enumerate(step.terms)]
    return [*steps, goal.assuming(*step.terms)]


@rule(is_countable=True)
def both(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Prove each part of a conjunction, assuming the earlier ones."""
    parts = conjuncts(goal.claim)
    return [goal.assuming(*parts[:i]).showing(part) for i, part in enumerate(parts)]


@rule(is_countable=True)
def split(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Two cases. terms: a formula, which holds in the first and fails in the second."""
    [formula] = step.terms
    return [goal.assuming(formula), goal.assuming(negate(formula))]


@rule(is_countable=False)
def instance(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Prove a general formula, then assume an instance. terms: the formula, then each variable and its value.

    The general formula may use only the hypotheses that mention none of those variables.
    """
    formula, *rest = step.terms
    values = dict(zip(rest[::2], rest[1::2], strict=True))
    require(all(v.is_variable and v.sort == t.sort for v, t in values.items()), "not a substitution")
    integers = conj(*(integral(t) for v, t in values.items() if v.op == "int"))
    general = Goal.of((h for h in goal.hypotheses if h.free.isdisjoint(values)), formula)
    return [general, goal.assuming(implies(integers, substitute(formula, values)))]


@rule(is_countable=True)
def substitution(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """terms: a variable and a term. Leaves that they are equal, then the goal with the term for the variable."""
    v, value = map(lower, step.terms)
    require(v.is_variable and v.sort == value.sort, "not a substitution")
    *hypotheses, claim = (substitute(t, {v: value}) for t in goal.terms)
    return [goal.showing(eq(v, value)), Goal.of(hypotheses, claim)]


@rule(is_countable=False)
def algebra(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Restate a relation as one whose sides have the same difference. terms: the new relation.

    The lemmas are equations, learnt in order. Leaves their conditions and the divisors, then the new relation.
    """
    [restated] = map(lower, step.terms)
    require(goal.claim.op == restated.op and restated.op in ("lt", "le", "eq"), "not the same relation")
    atoms = Field()
    needs: list[Term] = []
    for fact in _facts(step, trace):
        rewrite = Goal.of((), fact)
        require(rewrite.claim.op == "eq" and is_core(fact), "a lemma is not an equation")
        atoms.learn(*rewrite.claim.args)
        needs += rewrite.hypotheses
    (a, b), (c, d) = map(atoms.ratio, goal.claim.args), map(atoms.ratio, restated.args)
    require(atoms.reduced(a.plus(b, -1).plus(c.plus(d, -1), -1).top).is_zero(), "the relations differ")
    return [goal.showing(conj(*needs, *(negate(eq(t, 0)) for t in atoms.divisors))), goal.showing(restated)]


@rule(is_countable=False)
def monotone(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """The mean value theorem. terms: f, a fresh real x, a, b. data: 1 for a strict increase, else 0.

    Leaves: f is continuous on [a, b]; it is smooth on (a, b); f' is positive there; the goal, given f(a) <= f(b).
    """
    f, x, a, b = map(lower, step.terms)
    require(x.op == "real" and all(x not in t.free for t in (*goal.terms, a, b)), "the variable is not fresh")
    below = lt if step.data[0] else le
    closed, inside = goal.assuming(lt(a, b), le(a, x), le(x, b)), goal.assuming(lt(a, x), lt(x, b))
    smooth = regularity(f, x, smooth=True)
    start, end = substitute(f, {x: a}), substitute(f, {x: b})
    return [
        closed.showing(regularity(f, x, smooth=False)),
        inside.showing(smooth),
        inside.assuming(smooth).showing(below(0, derivative(f, x))),
        goal.assuming(implies(lt(a, b), below(start, end)), implies(eq(a, b), eq(start, end))),
    ]


@rule(is_countable=True)
def induction(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """terms: an integer variable n and a lower bound on it. Leaves the bound, then the goal given itself at n - 1."""
    n, start = step.terms
    require(n.op == "int" and n not in start.free, "not an integer with a fixed lower bound")
    at_n = implies(conj(*(h for h in goal.hypotheses if n in h.free)), goal.claim)
    return [goal.showing(le(start, n)), goal.assuming(substitute(at_n, {n: n - 1}))]


@rule(is_countable=True)
def enumeration(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Evaluate the goal at each value. terms: an integer variable. data: its ends. Leaves the goal outside them."""
    [n], (low, high) = step.terms, map(int, step.data)
    require(n.op == "int" and high - low <= MAX_TERMS, "not a short range of an integer")
    formula = goal.formula
    for value in range(low, high + 1):
        require(truth_at(formula, {n: fmpq(value)})[0], f"the goal is not confirmed at {value}")
    trace.numeric = True
    return [goal.assuming(negate(conj(le(low, n), le(n, high))))]


@rule(is_countable=False)
def enclose(goal: Goal, step: Certificate, trace: Trace) -> list[Goal]:
    """Branch and bound. terms: the variables. Leaves the claim that they lie in the box.

    data: the precision in bits; each variable's two ends, "" if infinite; then the tree of boxes in preorder. There
    "i@q" cuts variable i at the rational q, and an integer is the order of the enclosure that settles a box.
    """
    count = 2 * len(step.terms)
    require(all(v.is_variable for v in step.terms) and set(goal.variables) <= set(step.terms), "not the variables")
    ends = [read_rational(str(end)) if end != "" else None for end in step.data[1 : 1 + count]]
    box: Box = dict(zip(step.terms, zip(ends[::2], ends[1::2], strict=True), strict=True))
    require(all(low is None or high is None or low <= high for low, high in box.values()), "the box is empty")
    require(2 <= int(step.data[0]) <= 1 << 14, "no such precision")
    pending = [box]
    with ctx.workprec(int(step.data[0])):
        for node in step.data[1 + count :]:
            part = pending.pop()
            if isinstance(node, str):
                position, point = node.split("@")
                pending += reversed(halves(part, step.terms[int(position)], read_rational(point)))
            else:
                require(node >= 0 and evaluator_over(part, node).truth(goal.formula), "a box is not settled")
    require(not pending, "some boxes are left")
    trace.numeric = True
    return [goal.showing(conj(*(_within(v, *sides) for v, sides in box.items())))]


def _within(variable: Term, low: Fraction | None, high: Fraction | None) -> Term:
    return conj(*([] if low is None else [le(low, variable)]), *([] if high is None else [le(variable, high)]))
