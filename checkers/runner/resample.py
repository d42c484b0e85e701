"""Has mpmath re-evaluate the witness, and sample the enclosures, that some evidence relies on."""

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from flint import ctx

from checkers.kernel import lemmas
from checkers.kernel.boxes import Box, evaluator_over, halves
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.intervals import Undecided, span
from checkers.kernel.obligations import Obligation
from checkers.kernel.rules import Trace, apply
from checkers.kernel.verdict import Evidence, Shows, point_goal
from checkers.language.numbers import read_rational
from checkers.language.terms import Term, binds, subterms
from checkers.numeric import precise

_MOST_SAMPLES = 40  # of the boxes of one enclosure, or the values of one enumeration
_BITS = 64
_FARTHEST = 1000  # from the finite end of an unbounded range


def answers(obligation: Obligation, evidence: Evidence) -> list[bool | None]:
    """For the witness and for each enclosure: whether mpmath agrees, or None if it cannot tell."""
    goal, found = obligation.goal, []
    if evidence.shows != Shows.PROOF:
        broken = (obligation.literal if evidence.shows == Shows.COUNTEREXAMPLE else None) or goal
        goal = point_goal(broken, evidence.witness)
        found.append(precise.truth(goal.claim, {}))
        if evidence.certificate.rule == "evaluate":
            return [False] if _encloses(goal.claim, {}, {}, _BITS) is False else found
    pending = [(goal, evidence.certificate)]
    while pending:
        goal, step = pending.pop()
        found += map(_verdict, _samples(goal, step))
        if step.children:
            pending += zip(apply(goal, step, Trace()), step.children, strict=True)
    return found


def _verdict(samples: list[bool | None]) -> bool | None:
    return False if False in samples else True if True in samples else None


def _samples(goal: Goal, step: Certificate) -> Iterator[list[bool | None]]:
    """What mpmath finds at some points of each enclosure that one rule relies on."""
    chance = random.Random(0)

    def at(formula: Term, box: Box, bits: int = _BITS) -> list[bool | None]:
        points = ({v: _inside(*box[v], v.op == "int", share) for v in box} for share in _shares(box, chance))
        return [x for p in points for x in (precise.truth(formula, p), _encloses(formula, box, p, bits))]

    for lemma in step.lemmas:
        if lemma.name in lemmas.NUMERIC:
            yield at(lemmas.instance(lemma), {})
    if step.rule == "evaluate":
        yield at(goal.formula, {})
    elif step.rule == "enumeration":
        values = range(int(step.data[0]), int(step.data[1]) + 1)
        some = [*values[:: 1 + len(values) // _MOST_SAMPLES], *values[-1:]]
        yield [x for n in map(Fraction, some) for x in at(goal.formula, {step.terms[0]: (n, n)})]
    elif step.rule == "enclose":
        boxes = list(_boxes(step))
        chosen = chance.sample(boxes, min(len(boxes), _MOST_SAMPLES))
        yield [x for box in chosen for x in at(goal.formula, box, int(step.data[0]))]


def _boxes(step: Certificate) -> Iterator[Box]:
    """The leaves of the tree of an `enclose` rule."""
    count = 2 * len(step.terms)
    ends = [read_rational(str(end)) if end != "" else None for end in step.data[1 : 1 + count]]
    pending: list[Box] = [dict(zip(step.terms, zip(ends[::2], ends[1::2], strict=True), strict=True))]
    for node in step.data[1 + count :]:
        if isinstance(node, str):
            position, point = node.split("@")
            pending += reversed(halves(pending.pop(), step.terms[int(position)], read_rational(point)))
        else:
            yield pending.pop()


def _shares(box: Box, chance: random.Random) -> list[Fraction]:
    """How far along its diagonal to sample a box: at both ends, and somewhere between."""
    is_point = all(low is not None and low == high for low, high in box.values())
    return [Fraction(0)] if is_point else [Fraction(0), Fraction(1), Fraction(chance.random())]


def _inside(low: Fraction | None, high: Fraction | None, is_integer: bool, share: Fraction) -> Fraction:
    first = low if low is not None else min(high or 0, 0) - _FARTHEST
    last = high if high is not None else max(first, 0) + _FARTHEST
    step = (last - first) * share
    return first + Fraction(step // 1 if is_integer else step)


def _encloses(formula: Term, box: Box, point: Mapping[Term, Fraction], bits: int) -> bool | None:
    """Whether the kernel's enclosure over the box, of each side of each relation, holds its value at the point."""
    relations = (t for t in subterms(formula, enter=lambda t: not binds(t)) if t.op in ("lt", "le", "eq"))
    found: list[bool | None] = []
    with ctx.workprec(bits):
        kernel = evaluator_over(box)
        for side in (side for relation in relations for side in relation.args if side.args):
            with suppress(Undecided, precise.Unsure):
                low, high = (end.man_exp() if end.is_finite() else None for end in span(kernel.value(side)))
                ends = (end and (int(end[0]), int(end[1])) for end in (low, high))
                found.append(not precise.lies_outside(precise.value(side, point), *ends))
    return _verdict(found)
