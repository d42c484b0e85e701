"""Says in words how a certificate proves its goal."""

from collections.abc import Iterator

from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.rules import Trace, apply
from checkers.language.terms import Term
from checkers.search.findings import calculus_moves

MAX_LINES = 8
_WIDTH = 80
_BY_INTERVALS = "by interval arithmetic"

# In the order in which a report lists them.
_METHODS = {
    "induction": "induction",
    "termwise": "termwise comparison",
    "majorant": "series bound",
    "divergence": "divergence test",
    "monotone": "derivative",
    "enumeration": "enumeration",
    "enclose": "interval enclosure",
    "algebra": "algebra",
    "smt": "SMT",
    "evaluate": "evaluation",
}
_NAMED_LEMMAS = {
    "stirling": "Bound the factorials by Stirling's series.",
    "binomial_theorem": "Use the binomial theorem.",
    "binomial_factorials": "Write the binomial coefficients with factorials.",
    "sum_telescope": "Write the terms as differences, so that the sum telescopes.",
    "series_exp": "Use the exponential series.",
    "series_basel": "Use that the sum of 1/k^2 is pi^2/6.",
}
_TOPICS = {
    **{name: name for name in ("exp", "log", "sin", "cos", "atan", "floor")},
    **{"pow": "powers", "root": "roots", "sum": "sums", "integer": "integers", "factorial": "factorials"},
}
# How many of a rule's first goals are side conditions, which a reader takes for granted.
_SIDE_GOALS = {"algebra": 1, "induction": 1, "substitution": 1, "monotone": 2, "enclose": 1, "enumeration": 1}


def method(certificate: Certificate) -> str:
    """A few words for a report, such as "derivative, interval enclosure, SMT"."""
    used = {step.rule for step in certificate.walk()}
    return ", ".join(words for rule, words in _METHODS.items() if rule in used) or (
        "standard fact" if any(step.lemmas for step in certificate.walk()) else "hypothesis"
    )


def explain(goal: Goal, certificate: Certificate) -> list[str]:
    """The main moves of an accepted proof in their order, then how the goals that they leave were closed."""
    moves = calculus_moves(certificate) or list(dict.fromkeys(_moves(goal, certificate)))
    # A single enclosure mostly settles a sign on the way, and is worth a line only on its own.
    moves = [line for line in moves if not line.endswith(f"{_BY_INTERVALS}.")] or moves
    if len(moves) >= MAX_LINES:
        moves[MAX_LINES - 2 :] = [f"Make {len(moves) - MAX_LINES + 2} more moves of these kinds."]
    return [*moves, *_ending(list(certificate.walk()), bool(moves))]


def _moves(goal: Goal, certificate: Certificate) -> Iterator[str]:
    pending = [(goal, certificate, "")]
    while pending:
        goal, step, parent = pending.pop()
        yield from (_NAMED_LEMMAS[lemma.name] for lemma in step.lemmas if lemma.name in _NAMED_LEMMAS)
        is_base_case = parent == "induction" and step.rule == "split"
        if not is_base_case and (line := _move(goal, step)):
            yield line
        if len(step.children) > (skipped := _SIDE_GOALS.get(step.rule, 0)):
            left = zip(apply(goal, step, Trace()), step.children, strict=True)
            pending += reversed([(subgoal, child, step.rule) for subgoal, child in left][skipped:])


def _short(term: Term) -> str:
    text = str(term)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."


def _move(goal: Goal, step: Certificate) -> str:
    terms = [_short(t) for t in step.terms]
    match step.rule:
        case "split":
            return f"Take two cases, by whether {terms[0]}."
        case "instance":
            values = ", ".join(f"{v} = {t}" for v, t in zip(terms[1::2], terms[2::2], strict=True))
            return f"Prove {terms[0]} in general, and use it at {values}."
        case "induction":
            return f"Use induction on {terms[0]}, from {terms[1]}."
        case "monotone":
            f = step.terms[0]
            is_negated = f.op == "neg" or (f.op == "mul" and f.args[0].value == -1)
            change = f"{_short(f.args[-1])} falls" if is_negated else f"{terms[0]} rises"
            return f"By the sign of its derivative, {change} as {terms[1]} goes from {terms[2]} to {terms[3]}."
        case "enumeration":
            low, high = step.data
            return f"Evaluate the claim at {terms[0]} = {low}" + ("." if low == high else f" to {high}.")
        case "enclose":
            boxes = sum(isinstance(node, int) for node in step.data[1 + 2 * len(terms) :])
            return f"Check {_short(goal.claim)} {_BY_INTERVALS}" + (f" on {boxes} boxes." if boxes > 1 else ".")
        case "termwise" if step.terms[0] != step.terms[1]:
            return f"Compare {terms[0]} term by term with a multiple of {terms[1]}."
        case "majorant":
            return f"The tail of {terms[0]} from any index {terms[2]} on is at most {terms[1]}."
        case "divergence":
            return f"The terms of {terms[0]} " + ("fall no faster than 1/k." if step.data[0] else "do not tend to 0.")
    return ""


def _ending(steps: list[Certificate], has_moves: bool) -> list[str]:
    used = {step.rule for step in steps}
    families = (lemma.name.split("_")[0] for step in steps for lemma in step.lemmas)
    topics = dict.fromkeys(_TOPICS[family] for family in families if family in _TOPICS)
    about = f", with standard facts about {', '.join(topics)}" if topics else ""
    subject = "The rest" if has_moves else "The claim"
    if "smt" in used:
        return [f"{subject} follows by polynomial arithmetic (z3){' and enclosures' * ('enclose' in used)}{about}."]
    if "algebra" in used:
        return [f"{subject} follows by exact algebra{about}."]
    if "evaluate" in used:
        return [f"{subject} holds by rigorous evaluation."]
    if not has_moves and any(step.lemmas for step in steps):
        return ["The claim is a standard fact."]
    return [] if has_moves else ["The claim is a hypothesis or an identity, after rearranging."]


def spoken(term: Term) -> Term:
    """Undo the lowering of `x > 0` and `x != 0`."""
    if term.op == "not" and term.args[0].op == "eq":
        return Term("ne", term.args[0].args)
    if term.op in ("lt", "le") and term.args[0].op == "num":
        return Term("gt" if term.op == "lt" else "ge", term.args[::-1])
    return term.with_args(map(spoken, term.args))
