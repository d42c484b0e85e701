"""Checks one reading of a link: first for a proof, then for a counterexample, then for a proof with provisos."""

import re
from collections.abc import Sequence
from dataclasses import replace

from checkers.language.tokens import NAME
from checkers.scan.doubts import are_independent, doubt, sides_of
from checkers.scan.findings import LinkFinding, Outcome
from checkers.scan.premises import Surroundings
from checkers.scan.problems import Hypothesis, entries_in_use, full_hypotheses, question, scalar_hypotheses
from checkers.scan.proving import ANYTHING, FALSE, Problem, Prover
from checkers.scan.provisos import Ranges
from checkers.scan.questions import EFFORT, GLANCE, SCRUTINY, Oracle
from checkers.scan.repairs import repair
from checkers.status import Status
from checkers.tex.facts import Fact
from checkers.tex.formula import Reading
from checkers.tex.hypotheses import Target

_MOST_CONDITIONS = 6
_ANALYTIC = re.compile(r"\b(integral\(|oo\b)")  # A long search for a witness against these takes very long.


def finding_of(fact: Fact, reading: Reading | None, outcome: Outcome, used: Sequence[Hypothesis] = ()) -> LinkFinding:
    if reading is None:
        return LinkFinding(fact.latex, None, outcome)
    parts: list[Reading | Hypothesis] = [*used, reading]
    equations = [entry.equation for entry in entries_in_use(reading, used)]
    return LinkFinding(
        fact.latex,
        reading.text,
        outcome,
        given=tuple(sorted(dict.fromkeys(h.as_given() for h in used if h.fact), key=lambda given: given.number)),
        provided=tuple(h.text for h in used if not h.fact),
        sorts={name: sort for part in parts for name, sort in part.sorts.items()} | dict(question(reading, used).sorts),
        opaque={name: latex for part in parts for name, latex in part.opaque.items()},
        laws=tuple(dict.fromkeys([*reading.facts, *(law for h in used for law in h.laws), *equations])),
    )


class Attempts:
    def __init__(self, target: Target, reading: Reading, oracle: Oracle) -> None:
        self.fact, self.reading, self.oracle = target.fact, reading, oracle
        self.around = Surroundings(target, reading)
        self.prover = Prover(self.around, oracle)

    def finding(self) -> LinkFinding:
        around, prover = self.around, self.prover
        is_rich = any(r.text != r.scalar.text for r in (self.reading, *(around.readings[f] for f in around.ranges)))
        routes = [is_full for is_full in (False, True)[: 1 + is_rich] if not self.is_hopeless(is_full)]
        if False in routes and (proved := prover.proof(prover.problem(around.bounds))):
            return self.proved(proved)
        if routes:
            self.drop_contradictions()
            self.drop_false_reasons()
            self.meet_conditions()
        for is_full in routes:
            # Where opaque quantities cannot break the link, knowing what they are seldom helps.
            if not (prover.is_plausible and is_full and self.reading.text == self.reading.scalar.text) and (
                proved := prover.search(is_full)
            ):
                return self.proved(proved)
        if not (why_not := doubt(around)) and (suspect := self.suspect()):
            return suspect
        if proved := prover.persist():
            return self.proved(proved)
        if prover.broken and not (prover.provisional or prover.is_plausible):
            claim, ranges = prover.broken.claim, Ranges(prover.broken.hypotheses)
            names = [name for name in claim.sorts if name not in claim.opaque or not ranges.is_stated(name)]
            if rescued := prover.rescued(prover.broken, names):
                prover.settled(rescued)
        return self.proved(prover.provisional) if prover.provisional else self.unchecked(why_not)

    def is_hopeless(self, is_full: bool) -> bool:
        """Whether quantities on one side, of which nothing is known, are free to break the link."""
        claim, hypotheses = self.prover.with_premises(is_full)
        told = [h.text for h in hypotheses if len(h.sorts) > 1 or not is_full]
        told += (entry.equation for entry in entries_in_use(claim, hypotheses))
        known = set(NAME.findall(" ".join([*told, *(law for law in claim.facts if " == " in law)])))
        unknown = [name for name in (claim.sorts if is_full else claim.opaque) if name not in known]
        left, right = sides_of(claim.text, [name for name in unknown if NAME.findall(claim.text).count(name) == 1])
        is_equation = self.fact.link is not None and self.fact.link.relation == "="
        return bool(left and right) or (is_equation and not (left | right).isdisjoint(claim.opaque))

    def drop_contradictions(self) -> None:
        """Of hypotheses that cannot hold together, the nearer belong to this case."""
        around, kept = self.around, list[Fact]()

        def contradict(facts: Sequence[Fact]) -> bool:
            return self.prover.ask(Problem(ANYTHING, scalar_hypotheses(around, facts)), GLANCE).status == Status.VACUOUS

        for fact in sorted(around.ranges, key=lambda fact: -fact.number) if contradict(around.ranges) else ():
            if contradict([*kept, fact]):
                around.drop(fact)
                around.is_confused = True
            else:
                kept.append(fact)

    def meet_conditions(self) -> None:
        """Finds the conditions of nearby facts that the ranges here imply, so that the facts can be used outright."""
        around = self.around
        conditions = dict.fromkeys(c for fact in around.with_ranges(around.premises()) for c in around.lapsed(fact))
        for condition in [c for c in conditions if len(c.readings) == 1][:_MOST_CONDITIONS]:
            reading = condition.readings[0].scalar
            ranges = [fact for fact in around.ranges_of(set(reading.sorts)) if not around.lapsed(fact)]
            problem = Problem(
                replace(reading, sorts=dict.fromkeys(reading.sorts, "real")), scalar_hypotheses(around, ranges)
            )
            if reading.text and self.prover.ask(problem, GLANCE).holds and self.prover.confirm(problem).holds:
                around.met.add(condition)

    def drop_false_reasons(self) -> None:
        """A false inequality in the text, given as the reason for the link, must not carry it."""
        around = self.around
        for fact in [f for f in around.premises() if f.cue == "since" and f.role == "derived"]:
            reading = around.readings[fact]
            left, right = sides_of(reading.text, reading.sorts)
            if left == right and reading.text == reading.scalar.text and not reading.opaque:
                earlier = [f for f in around.connected() if f.number < fact.number or f.is_supposed]
                hypotheses = scalar_hypotheses(around, around.binding(earlier))
                is_ranged = all(map(Ranges(hypotheses).is_stated, left))
                if is_ranged and self.prover.ask(Problem(reading, hypotheses), GLANCE).status == Status.REFUTED:
                    around.drop(fact)

    def proved(self, problem: Problem) -> LinkFinding:
        if problem is not self.prover.provisional:
            self.prover.confirm(problem)
        found = finding_of(self.fact, problem.claim, Outcome.HOLDS, problem.hypotheses)
        if not found.provided:
            return replace(found, reason="Proved from what is given." if found.given else "Proved for all values.")
        reason, hint = "Proved, given conditions that were not found in the text.", " and ".join(found.provided)
        if "forall" in hint:
            hint = "$...$, with the sign of each term"
        return replace(found, outcome=Outcome.CONDITIONAL, reason=reason, hint=f"% proofsteps: assume {hint}")

    def suspect(self) -> LinkFinding | None:
        """A point must meet all that binds the link. Quantities that depend on each other must have real values."""
        around, prover, is_full = self.around, self.prover, not are_independent(self.reading)
        nearest = prover.problem(around.ranges, is_full).with_provisos(unranged_only=True)
        if prover.provisional and {*prover.provisional.hypotheses} <= {*nearest.hypotheses}:
            return None
        is_open = prover.ask(nearest).status == Status.UNKNOWN and not _ANALYTIC.search(self.reading.text)
        if prover.ask(nearest, SCRUTINY if is_open else EFFORT).status != Status.REFUTED:
            return None
        facts = around.binding(around.connected(), is_full)
        facts = around.binding([fact for fact in facts if not self.follows(fact, facts)], is_full)
        everything = prover.problem(facts, is_full).with_provisos(unranged_only=True)
        if prover.ask(everything, SCRUTINY).status == Status.VACUOUS:
            # A slip in an earlier calculation must not hide this one.
            facts = around.binding([fact for fact in facts if not self.is_calculation(fact)], is_full)
        stated = prover.problem(facts, is_full)
        problem = stated.with_provisos(unranged_only=True)
        if (is_full and full_hypotheses(around, facts)[1]) or prover.ask(problem, SCRUTINY).status != Status.REFUTED:
            return None
        claim, ranges = stated.claim, Ranges(stated.hypotheses)
        tied = {name for h in stated.hypotheses if len(h.sorts) > 1 for name in h.sorts}
        loose = set.symmetric_difference(*sides_of(claim.text, claim.sorts)) - tied
        if rescued := prover.rescued(
            problem, [name for name in claim.sorts if name in loose or not ranges.is_stated(name)]
        ):
            prover.settled(rescued, is_full)
            return None
        answer = prover.confirm(problem)
        shown = [h for h in stated.hypotheses if h.fact in around.ranges or h.sorts.keys() <= claim.sorts.keys()]
        hidden = {name for h in stated.hypotheses for name in h.sorts}.difference(
            claim.sorts, *(h.sorts for h in shown)
        )
        if all("random" not in sort for sorts in (claim.sorts, *(h.sorts for h in shown)) for sort in sorts.values()):
            hidden.add("probabilities")
        others = len(stated.hypotheses) - len(shown)
        more = f", and {others} more formula{'s' * (others > 1)} about other quantities" * bool(others)
        return replace(
            finding_of(self.fact, claim, Outcome.SUSPECT, shown),
            reason=f"It is false at a point that meets every hypothesis found{more}.",
            witness={name: value for name, value in answer.witness.items() if name.partition("(")[0] not in hidden},
            sides=answer.sides,
            repair=repair(claim, shown, answer.witness, self.oracle),
            hint="If a hypothesis was missed: % proofsteps: assume $...$",
        )

    def is_calculation(self, fact: Fact) -> bool:
        """Whether it is a link of an earlier display, with the same numbers on both sides."""
        reading = self.around.readings[fact]
        left, right = sides_of(reading.text, reading.sorts)
        is_earlier = bool(fact.formula.environment) and fact.formula is not self.fact.formula
        return fact.role == "derived" and is_earlier and left == right and not (reading.opaque or fact.is_solved)

    def follows(self, fact: Fact, facts: Sequence[Fact]) -> bool:
        """Whether an earlier formula follows from its own ranges, so that a witness meets it anyway.

        A false identity earlier in the same display is a slip of its own, which no witness need meet.
        """
        around = self.around
        ranges = scalar_hypotheses(around, [f for f in facts if f.is_supposed and around.atoms(f) <= fact.names])
        if fact.role != "derived" or not (claim := around.readings[fact].scalar).text:
            return False
        answer, is_identity = self.prover.ask(Problem(claim, ranges)), " == " in claim.text and not claim.opaque
        left, right = sides_of(claim.text, claim.sorts)
        return answer.holds or (
            is_identity
            and left == right
            and answer.status == Status.REFUTED
            and not fact.is_solved
            and fact.formula is self.fact.formula
        )

    def unchecked(self, why_not: str) -> LinkFinding:
        found = finding_of(
            self.fact, self.reading, Outcome.UNCHECKED, full_hypotheses(self.around, self.around.ranges)[0]
        )
        broken = self.prover.broken
        status = self.prover.ask(broken).status if broken else Status.REFUTED
        if self.prover.is_plausible or status not in FALSE:
            reason, hint = "Neither a proof nor a counterexample was found.", "assume $...$, with a step on the way"
        elif status == Status.UNDEFINED:
            reason, hint = "The hypotheses found do not keep it defined.", "assume $...$, with the range that does"
        else:
            reason = f"It does not follow from the formulas that were read{', but ' * bool(why_not)}{why_not}."
            hint = "use LABEL, or assume $...$, with the fact that it rests on"
        return replace(found, reason=reason, hint=f"% proofsteps: {hint}")
