"""Checks one reading of a link: from its ranges, with the formulas near it, against a counterexample, with provisos."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from checkers.scan import provisos
from checkers.scan.doubts import are_independent, doubt, sides_of
from checkers.scan.findings import LinkFinding, Outcome
from checkers.scan.premises import Surroundings
from checkers.scan.problems import Hypothesis, full_hypotheses, question, scalar_hypotheses
from checkers.scan.questions import EFFORT, GLANCE, Answer, Oracle
from checkers.scan.repairs import repair
from checkers.status import Status
from checkers.tex.facts import Fact
from checkers.tex.formula import Reading
from checkers.tex.hypotheses import Target

_FEW_PREMISES = 2
_MOST_OPEN = 4  # After this many questions that stay open, a link gets only glances.
_MOST_GUESSES = 6  # at a proviso beyond the usual ones
_FALSE = (Status.REFUTED, Status.UNDEFINED, Status.GAP)

Problem = tuple[Reading, list[Hypothesis]]


def finding_of(fact: Fact, reading: Reading | None, outcome: Outcome, used: Sequence[Hypothesis] = ()) -> LinkFinding:
    if reading is None:
        return LinkFinding(fact.latex, None, outcome)
    given = tuple(sorted(dict.fromkeys(h.as_given() for h in used if h.fact), key=lambda given: given.number))
    sorts = {name: sort for item in (*used, reading) for name, sort in item.sorts.items()}  # type: ignore[attr-defined]
    sorts |= dict(question(reading, used).sorts)
    laws = tuple(dict.fromkeys([*reading.facts, *(law for h in used for law in h.laws)]))
    provided = tuple(h.text for h in used if not h.fact)
    opaque = {name: latex for item in (reading, *used) for name, latex in item.opaque.items()}  # type: ignore[attr-defined]
    return LinkFinding(fact.latex, reading.text, outcome, "", given, provided, sorts=sorts, opaque=opaque, laws=laws)


class Attempts:
    def __init__(self, target: Target, reading: Reading, oracle: Oracle) -> None:
        self.fact, self.reading, self.oracle = target.fact, reading, oracle
        self.around = Surroundings(target, reading)
        self.open: set[str] = set()
        self.provisional: Problem | None = None
        self.broken: tuple[Problem, Answer] | None = None  # The most that was given, and was not enough.

    def ask(self, claim: Reading, hypotheses: Sequence[Hypothesis], effort: float = EFFORT) -> Answer:
        asked = question(claim, hypotheses, effort if len(self.open) < _MOST_OPEN else GLANCE)
        answer = self.oracle.ask(
            question(claim, hypotheses) if question(claim, hypotheses).key in self.oracle.answers else asked
        )
        if answer.status == Status.UNKNOWN and asked.effort == EFFORT:
            self.open.add(asked.key)
        return answer

    def problem(self, facts: Sequence[Fact], is_full: bool = False) -> Problem:
        if is_full:
            return self.reading, full_hypotheses(self.around, facts)[0]
        return self.reading.scalar, scalar_hypotheses(self.around, facts)

    def finding(self) -> LinkFinding:
        around = self.around
        is_hopeless = self.is_hopeless()
        first = Answer(Status.REFUTED) if is_hopeless else self.ask(*self.problem(around.bounds))
        if first.status == Status.VACUOUS:
            self.drop_contradictions()
            first = self.ask(*self.problem(around.bounds))
        if first.holds:
            return self.proved(*self.problem(around.bounds))
        self.drop_false_reasons()
        is_rich = any(r.text != r.scalar.text for r in (self.reading, *map(around.readings.__getitem__, around.ranges)))
        for is_full in [False] * (not is_hopeless) + [True] * is_rich:
            if problem := self.with_premises(is_full):
                return self.proved(*problem)
        if not (why_not := doubt(around)) and (suspect := self.suspect()):
            return suspect
        if problem := self.provisional or (self.broken and self.rescued(*self.broken)):
            return self.proved(*problem)
        return self.unchecked(self.broken[1] if self.broken else first, why_not)

    def is_hopeless(self) -> bool:
        """Whether quantities on one side, of which nothing is known, are free to break the link."""
        claim, around = self.reading.scalar, self.around
        known = {name for fact in around.readings for name in around.atoms(fact)}
        unknown = [name for name in claim.opaque if name not in known and claim.text.count(name) == 1]
        left, right = sides_of(claim.text, unknown)
        return bool(left or right) if " == " in claim.text else bool(left and right)

    def with_premises(self, is_full: bool) -> Problem | None:
        """Many formulas, then few, then none: too many swamp the prover, and a false one may contradict the rest."""
        around, premises = self.around, self.around.premises()
        selections = [around.with_ranges(premises[:count]) for count in (len(premises), _FEW_PREMISES, 0)]
        for facts in dict.fromkeys(map(tuple, [*selections, around.bounds])):
            claim, hypotheses = self.problem(facts, is_full)
            generous = [*hypotheses, *provisos.usual(claim, hypotheses)]
            answer = self.ask(claim, generous)
            if answer.status not in _FALSE and self.ask(claim, hypotheses).holds:
                return claim, hypotheses
            if answer.holds:
                self.provisional = self.provisional or (claim, generous)
                return None
            if answer.status in _FALSE:
                self.broken = self.broken or ((claim, generous), answer)
                return None
        return None

    def drop_contradictions(self) -> None:
        """Of hypotheses that cannot hold together, the nearer belong to this case."""
        around, kept = self.around, list[Fact]()
        for fact in sorted(around.ranges, key=lambda fact: -fact.number):
            hypotheses = scalar_hypotheses(around, [*kept, fact])
            if self.ask(Reading("0 < 1"), hypotheses, GLANCE).status == Status.VACUOUS:
                around.drop(fact)
            else:
                kept.append(fact)

    def drop_false_reasons(self) -> None:
        """A false inequality in the text, given as the reason for the link, must not carry it."""
        around = self.around
        for fact in [f for f in around.premises() if f.cue == "since" and f.role == "derived"]:
            reading = around.readings[fact]
            left, right = sides_of(reading.text, reading.sorts)
            if left == right and reading.text == reading.scalar.text and not reading.opaque:
                earlier = [f for f in around.connected() if f.number < fact.number or f.is_supposed]
                hypotheses = scalar_hypotheses(around, around.binding(earlier))
                is_ranged = all(map(provisos.Ranges(hypotheses).is_stated, left))
                if is_ranged and self.ask(reading, hypotheses, GLANCE).status == Status.REFUTED:
                    around.drop(fact)

    def rescued(self, problem: Problem, answer: Answer, unranged_only: bool = False) -> Problem | None:
        """With one more proviso, chosen to exclude the witness."""
        claim, hypotheses = problem
        left, right = sides_of(claim.text, claim.opaque)
        plain = [name for name, sort in claim.sorts.items() if sort in ("real", "int") and name not in left ^ right]
        ranges = provisos.Ranges(hypotheses)
        free = {name for name in plain if not ranges.is_stated(name)}
        if unranged_only:
            one_sided = set.symmetric_difference(*sides_of(claim.text, plain))
            tied = {name for h in hypotheses if h.fact and len(h.sorts) > 1 for name in h.sorts}
            names = [name for name in plain if name in free | (one_sided - tied)]
        else:
            names = [name for name in plain if name in free or name not in claim.opaque]
        if (left ^ right) - {name for h in hypotheses if h.fact for name in h.sorts}:
            return None
        for more in islice(provisos.against(answer.witness, names, plain), _MOST_GUESSES):
            opposed = {f"{name} < 1" for name in plain if more[0].text == f"{name} >= 1"}
            rest = [*more, *(h for h in hypotheses if h.fact or h.text not in opposed)]
            is_circular = len(claim.sorts) <= len(more[0].sorts) and "(" not in claim.text
            if not is_circular and self.ask(claim, rest, GLANCE).status not in _FALSE and self.ask(claim, rest).holds:
                return claim, rest
        return None

    def proved(self, claim: Reading, hypotheses: list[Hypothesis]) -> LinkFinding:
        """Leaves out the formulas and provisos that the proof can do without, the least welcome first."""
        self.open.clear()
        added = [h for h in hypotheses if not h.fact]
        formulas = [h for h in reversed(hypotheses) if h.fact and h.fact not in self.around.bounds]
        bounded = [h for h in hypotheses if h not in formulas]
        if added and formulas and self.ask(claim, bounded).holds:
            hypotheses, formulas = bounded, []
        for spare in (added, formulas):
            hypotheses = self.without(claim, hypotheses, spare)
        asked = (question(claim, hypotheses, effort) for effort in (EFFORT, GLANCE))
        self.oracle.confirm(next(q for q in asked if self.oracle.answers.get(q.key, Answer()).holds))
        found = finding_of(self.fact, claim, Outcome.HOLDS, hypotheses)
        if not found.provided:
            return replace(found, reason="Proved from what is given." if found.given else "Proved for all values.")
        reason, hint = "Proved, given conditions that were not found in the text.", " and ".join(found.provided)
        return replace(found, outcome=Outcome.CONDITIONAL, reason=reason, hint=f"% proofsteps: assume {hint}")

    def without(self, claim: Reading, hypotheses: list[Hypothesis], spare: Sequence[Hypothesis]) -> list[Hypothesis]:
        rest = [h for h in hypotheses if h not in spare]
        if not spare or self.ask(claim, rest).holds:
            return rest
        if len(spare) == 1:
            return hypotheses
        half = len(spare) // 2
        return self.without(claim, self.without(claim, hypotheses, spare[:half]), spare[half:])

    def suspect(self) -> LinkFinding | None:
        """A point must meet all that binds the link. Quantities that depend on each other must have real values."""
        is_full = not are_independent(self.reading)
        if (facts := self.all_that_binds(is_full)) is None:
            return None
        claim, stated = self.problem(facts, is_full)
        left_out = is_full and full_hypotheses(self.around, facts)[1]
        hypotheses = [*stated, *provisos.usual(claim, stated, unranged_only=True)]
        self.open.clear()
        answer = self.ask(claim, hypotheses)
        if answer.status != Status.REFUTED or left_out:
            return None
        if rescued := self.rescued((claim, hypotheses), answer, unranged_only=True):
            self.provisional = self.provisional or rescued
            return None
        answer = self.oracle.confirm(question(claim, hypotheses))
        shown = [h for h in stated if h.fact in self.around.ranges or h.sorts.keys() <= claim.sorts.keys()]
        names, others = {*claim.sorts, *(name for h in shown for name in h.sorts)}, len(stated) - len(shown)
        more = f", and {others} more formula{'s' * (others > 1)} about other quantities" * bool(others)
        return replace(
            finding_of(self.fact, claim, Outcome.SUSPECT, shown),
            reason=f"It is false at a point that meets every hypothesis found{more}.",
            witness={
                name: value
                for name, value in answer.witness.items()
                if name in names or name not in dict(question(claim, hypotheses).sorts)
            },
            sides=answer.sides,
            repair=repair(claim, stated, answer.witness, self.oracle),
            hint="If a hypothesis was missed: % proofsteps: assume $...$",
        )

    def all_that_binds(self, is_full: bool) -> list[Fact] | None:
        """The facts that a witness must meet, less those that follow from the ranges and so are met anyway."""
        around = self.around
        if self.ask(*self.problem(around.ranges, is_full)).status not in (Status.REFUTED, Status.UNDEFINED):
            return None
        facts = around.binding(around.connected())

        def follows(fact: Fact) -> bool:
            ranges = [f for f in facts if f.is_supposed and around.atoms(f) <= fact.names]
            self.open.clear()
            return (
                fact.role == "derived"
                and self.ask(around.readings[fact].scalar, scalar_hypotheses(around, ranges)).holds
            )

        return around.binding([fact for fact in facts if not follows(fact)])

    def unchecked(self, answer: Answer, why_not: str) -> LinkFinding:
        found = finding_of(
            self.fact, self.reading, Outcome.UNCHECKED, full_hypotheses(self.around, self.around.bounds)[0]
        )
        if answer.status == Status.UNDEFINED:
            reason, hint = (
                "The hypotheses that were found do not keep it defined.",
                "assume $...$, with the range that does",
            )
        elif answer.status in _FALSE:
            reason = f"It does not follow from the formulas that were read{', but ' * bool(why_not)}{why_not}."
            hint = "use LABEL, or assume $...$, with the fact that it rests on"
        else:
            reason, hint = "Neither a proof nor a counterexample was found.", "assume $...$, with a step on the way"
        return replace(found, reason=reason, hint=f"% proofsteps: {hint}")
