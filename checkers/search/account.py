"""Says in words how a certificate proves its goal."""

from collections.abc import Iterator

from checkers.kernel.certificate import Certificate, Goal
from checkers.language.terms import Term, subterms

MAX_LINES = 8
_WIDTH = 70

# In the order in which a report lists them.
_METHODS = {
    "induction": "induction",
    "termwise": "termwise comparison",
    "majorant": "series bound",
    "term_test": "term test",
    "monotone": "derivative",
    "enumeration": "enumeration",
    "enclose": "interval enclosure",
    "algebra": "algebra",
    "smt": "SMT",
    "evaluate": "evaluation",
}


def method(certificate: Certificate) -> str:
    """A few words for a report, such as "derivative, interval enclosure, SMT"."""
    used = {step.rule for step in _steps(certificate)}
    return ", ".join(words for rule, words in _METHODS.items() if rule in used) or "hypothesis"


def account(goal: Goal, certificate: Certificate) -> list[str]:
    """The main moves in the order of the proof, then how the goals that they leave were closed."""
    steps = list(_steps(certificate))
    moves = list(dict.fromkeys(line for step in steps if (line := _move(step))))
    if len(moves) >= MAX_LINES:
        moves[MAX_LINES - 2 :] = [f"Make {len(moves) - MAX_LINES + 2} more moves of these kinds."]
    return [*moves, *_ending(goal, steps, bool(moves))]


def _steps(certificate: Certificate) -> Iterator[Certificate]:
    pending = [certificate]
    while pending:
        yield (step := pending.pop())
        pending += reversed(step.children)


def _short(term: Term) -> str:
    text = str(term)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."


def _move(step: Certificate) -> str:
    terms = [_short(t) for t in step.terms]
    match step.rule:
        case "split":
            return f"Take two cases, by whether {terms[0]}."
        case "have" if terms:
            return f"First show {terms[0]}" + (f", and {len(terms) - 1} more facts." if terms[1:] else ".")
        case "instance":
            values = ", ".join(f"{v} = {t}" for v, t in zip(terms[1::2], terms[2::2], strict=True))
            return f"Prove {terms[0]} in general, and use it at {values}."
        case "induction":
            return f"Use induction on {terms[0]}, from {terms[1]}."
        case "monotone":
            return f"By the sign of its derivative, {terms[0]} rises as {terms[1]} goes from {terms[2]} to {terms[3]}."
        case "enumeration":
            return f"Evaluate the claim at each {terms[0]} from {step.data[0]} to {step.data[1]}."
        case "enclose":
            boxes = sum(isinstance(node, int) for node in step.data[1 + 2 * len(terms) :])
            return f"Enclose both sides over {boxes} range{'s' * (boxes != 1)} of {', '.join(terms) or 'values'}."
        case "termwise":
            return f"Compare {terms[0]} with {terms[1]}, term by term."
        case "majorant":
            return f"Bound {terms[0]} by a telescoping series, whose tail from {terms[2]} on is {terms[1]}."
        case "term_test":
            return f"The terms of {terms[0]} do not tend to 0."
    return ""


def _ending(goal: Goal, steps: list[Certificate], has_moves: bool) -> list[str]:
    used = {step.rule for step in steps}
    facts = dict.fromkeys(lemma.name.split("_")[0] for step in steps for lemma in step.lemmas)
    functions = {t.op for t in subterms(*goal.terms)}
    topics = [_TOPICS.get(name, name) for name in facts if name in functions or name in _TOPICS]
    about = f", with standard facts about {', '.join(dict.fromkeys(topics))}" if topics else ""
    subject = "The rest" if has_moves else "The claim"
    if "smt" in used:
        return [f"{subject} follows by polynomial arithmetic (z3){about}."]
    if "algebra" in used:
        return [f"{subject} follows by exact algebra{about}."]
    if "evaluate" in used:
        return [f"{subject} holds by rigorous evaluation."]
    return [] if has_moves else ["The claim is a hypothesis or an identity, after rearranging."]


_TOPICS = {"pow": "powers", "root": "roots", "sum": "sums", "integer": "integers", "stirling": "factorial"}
