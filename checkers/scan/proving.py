"""Looks for a proof of one reading of a link, from as little as will do."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from checkers.scan import provisos
from checkers.scan.doubts import sides_of
from checkers.scan.premises import MOST_PREMISES, Surroundings
from checkers.scan.problems import IS_INTEGER, Hypothesis, full_hypotheses, informative, question, scalar_hypotheses
from checkers.scan.questions import EFFORT, GLANCE, PERSISTENCE, SCRUTINY, Answer, Effort, Oracle
from checkers.status import Status
from checkers.tex.facts import Fact
from checkers.tex.formula import Reading

FALSE = (Status.REFUTED, Status.UNDEFINED, Status.GAP)
ANYTHING = Reading("0 < 1")  # It holds if the hypotheses can hold together.
_ABSURD = Reading("1 < 0")
_FEW_PREMISES = 2
_SHORT_BOUND = 30  # characters
_MOST_OPEN = 3  # After this many questions that stay open, a line of search is given up.
_LONG_CLAIM, _MANY_HYPOTHESES = 180, 10  # A problem with more characters or hypotheses gets fewer tries.
_MOST_GUESSES = 5  # at a proviso beyond the usual ones


class Problem(NamedTuple):
    claim: Reading
    hypotheses: list[Hypothesis]

    @property
    def provisos(self) -> list[Hypothesis]:
        return [hypothesis for hypothesis in self.hypotheses if not hypothesis.fact]

    def without(self, spare: Sequence[Hypothesis]) -> "Problem":
        return Problem(self.claim, [hypothesis for hypothesis in self.hypotheses if hypothesis not in spare])

    def with_provisos(self, unranged_only: bool = False) -> "Problem":
        return Problem(self.claim, [*self.hypotheses, *provisos.usual(self.claim, self.hypotheses, unranged_only)])


def _is_long(problem: Problem) -> bool:
    return len(problem.claim.text) > _LONG_CLAIM or len(problem.hypotheses) - len(problem.provisos) > _MANY_HYPOTHESES


class Prover:
    def __init__(self, around: Surroundings, oracle: Oracle) -> None:
        self.around, self.oracle = around, oracle
        self.open: set[str] = set()
        self.provisional: Problem | None = None  # Proved, but with provisos.
        self.broken: Problem | None = None  # The most that was given and was not enough.
        self.is_plausible = False  # With all that was given, no counterexample was found.
        self.promising: list[tuple[Problem, bool]] = []  # Small and open, each with whether it is a full reading.
        self.coherent: list[set[Hypothesis]] = []  # No contradiction was found in each, nor is in a part of it.

    def known(self, problem: Problem) -> list[tuple[Effort, Answer]]:
        keys = ((effort, question(*problem, effort).key) for effort in (SCRUTINY, PERSISTENCE, EFFORT, GLANCE))
        return [(effort, self.oracle.answers[key]) for effort, key in keys if key in self.oracle.answers]

    def ask(self, problem: Problem, effort: Effort = EFFORT) -> Answer:
        answer = self._answer(problem, effort)
        return Answer(Status.VACUOUS) if answer.holds and self._proves_anything(problem.hypotheses, effort) else answer

    def _proves_anything(self, hypotheses: list[Hypothesis], effort: Effort) -> bool:
        """The point that meets the hypotheses may give means, sums and norms values that cannot occur together."""
        is_scalar = all(sort in ("real", "int") for h in hypotheses for sort in h.sorts.values())
        if is_scalar or any(others.issuperset(hypotheses) for others in self.coherent):
            return False
        status = self.oracle.ask(question(_ABSURD, hypotheses, effort if effort.covers(EFFORT) else EFFORT)).status
        if status.proved or status == Status.VACUOUS:
            return True
        self.coherent.append(set(hypotheses))
        return False

    def _answer(self, problem: Problem, effort: Effort) -> Answer:
        for spent, answer in self.known(problem):
            if answer.is_settled or spent.covers(effort):
                return answer
        answer = self.oracle.ask(asked := question(*problem, effort))
        self.open.update([asked.key] * (effort != GLANCE and not answer.is_settled))
        return answer

    def confirm(self, problem: Problem) -> Answer:
        effort = next(effort for effort, answer in self.known(problem) if answer.is_settled)
        return self.oracle.confirm(question(*problem, effort))

    def problem(self, facts: Sequence[Fact], is_full: bool = False) -> Problem:
        if is_full:
            return Problem(self.around.reading, full_hypotheses(self.around, facts)[0])
        return Problem(self.around.reading.scalar, scalar_hypotheses(self.around, facts))

    def with_premises(self, is_full: bool, count: int = MOST_PREMISES) -> Problem:
        claim, hypotheses = self.problem(self.around.with_ranges(self.around.premises(is_full)[:count]), is_full)
        return Problem(claim, informative(claim, hypotheses))

    def search(self, is_full: bool) -> Problem | None:
        """A proof with no proviso. Many formulas can swamp the prover, and a false one can contradict the rest."""
        least, plausible = self.problem(self.around.bounds, is_full), list[Problem]()
        fuller = (self.with_premises(is_full, count) for count in (MOST_PREMISES, _FEW_PREMISES, 0))
        for problem in chain([least], fuller):
            asked = problem if self.provisional else problem.with_provisos()
            if (status := self.ask(asked).status) == Status.VACUOUS:
                status = self.ask(asked := problem).status
            if status.proved and (
                proved := self.proof(problem) or (self.ask(asked).holds and self.settled(asked, is_full))
            ):
                return proved
            if status == Status.UNKNOWN:
                plausible.append(asked)
            elif status in FALSE:
                self.broken = self.broken if plausible or self.provisional else asked
            # A claim that stays open may yield to fewer formulas.
            is_worth_more = not (self.provisional or len(plausible) > 1 or len(problem.claim.text) > _LONG_CLAIM)
            if problem is not least and (status in FALSE or (status == Status.UNKNOWN and not is_worth_more)):
                break
        self.is_plausible |= bool(plausible)
        smallest = min(plausible, key=lambda problem: len(problem.hypotheses), default=None)
        # Laws and functions that words describe may be all that is missing, and no search makes up for that.
        is_described = is_full and any("random" in sort or "real ->" in sort for sort in least.claim.sorts.values())
        if smallest and not (_is_long(smallest) or is_described or (is_full and smallest.claim.opaque)):
            self.promising.append((smallest, is_full))
        return None

    def persist(self) -> Problem | None:
        """One longer search, on the most promising of the problems that stayed open."""
        for problem, is_full in [] if self.provisional else self.promising[-1:]:
            if self.ask(problem, PERSISTENCE).holds:
                return self.settled(problem, is_full)
        return None

    def proof(self, problem: Problem) -> Problem | None:
        """The part of the problem that proves its claim. Fewer hypotheses are more easily shown to hold together."""
        trimmed = self.trimmed(problem) if self.ask(problem).status.proved else problem
        return next((candidate for candidate in (trimmed, problem) if self.ask(candidate).holds), None)

    def settled(self, proved: Problem, is_full: bool = False) -> Problem | None:
        """Tries to prove the provisos that the proof needs from the paper. If some remain, the proof is only kept."""
        around, proved = self.around, self.trimmed(proved)
        for spare in (proved.provisos, [p for p in proved.provisos if " < " in p.text]):
            fewer = proved.without(spare)
            is_open = spare and self.ask(fewer).status == Status.UNKNOWN
            if is_open and not _is_long(fewer) and self.ask(fewer, PERSISTENCE).holds:
                proved = fewer
                break
        pool = self.problem(around.with_ranges(around.premises(is_full)), is_full).hypotheses
        result, lemmas = proved, []
        for proviso in (p for p in proved.provisos if p.sorts and not IS_INTEGER.fullmatch(p.text)):
            near = [h for h in pool if h.fact and (h.fact in around.ranges or h.sorts.keys() & proviso.sorts.keys())]
            if self.ask(lemma := Problem(Reading(proviso.text, proviso.sorts), near)).holds:
                lemmas.append(lemma := self.trimmed(lemma))
                result = Problem(
                    proved.claim, [*dict.fromkeys([*result.without([proviso]).hypotheses, *lemma.hypotheses])]
                )
        if not (lemmas and self.ask(together := Problem(ANYTHING, result.hypotheses)).holds):
            result, lemmas, together = proved, [], proved
        for problem in (proved, together, *lemmas):
            self.confirm(problem)
        self.provisional = (result.provisos and self.provisional) or result
        return None if result.provisos else result

    def rescued(self, problem: Problem, names: Sequence[str]) -> Problem | None:
        """The problem with one more proviso on these names, chosen to exclude the witness, if that gives a proof."""
        claim, hypotheses = problem
        one_sided = set.symmetric_difference(*sides_of(claim.text, claim.opaque))
        if one_sided - {name for hypothesis in hypotheses if hypothesis.fact for name in hypothesis.sorts}:
            return None
        guesses = provisos.against(
            claim, self.ask(problem).witness, [n for n in names if n not in one_sided], hypotheses
        )
        self.open.clear()
        for more in islice(guesses, _MOST_GUESSES):
            opposed = [h for h in problem.provisos if h.text.replace(" < 1", " >= 1") == more.text]
            tried = Problem(claim, [more, *problem.without(opposed).hypotheses])
            if not self.open and self.ask(tried, GLANCE).status not in FALSE and self.ask(tried).holds:
                return tried
        return None

    def trimmed(self, proved: Problem) -> Problem:
        """Without the provisos and the formulas that the proof can do without, the least welcome first."""
        self.open.clear()
        formulas = [h for h in reversed(proved.hypotheses) if h.fact and not self.is_plain(h)]
        for spare in (proved.provisos, formulas):
            proved = self._without(proved, spare)
        return proved

    def is_plain(self, hypothesis: Hypothesis) -> bool:
        """A short bound on the link's own symbols is worth showing, whether or not the proof needs it."""
        is_short = len(hypothesis.text) < _SHORT_BOUND and not hypothesis.opaque and " implies " not in hypothesis.text
        return is_short and hypothesis.fact in self.around.bounds and not hypothesis.as_given().label

    def _without(self, proved: Problem, spare: Sequence[Hypothesis]) -> Problem:
        if len(self.open) >= _MOST_OPEN and spare:
            return proved
        answer = self.ask(proved.without(spare))
        if not spare or answer.holds or (answer.status.proved and not self.ask(proved).holds):
            return proved.without(spare)
        half = len(spare) // 2
        return self._without(self._without(proved, spare[:half]), spare[half:]) if half else proved
