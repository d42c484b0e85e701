"""Checks every link of a document in workers, and puts the findings together."""

from collections import ChainMap, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from checkers.runner.examine import with_grace
from checkers.runner.pool import Call, Lost, Pool
from checkers.scan.findings import DisplayFinding, Given, LinkFinding, Outcome, Scan
from checkers.scan.link import at_sight, check_link
from checkers.scan.questions import Answer, Asking, Oracle, Stale
from checkers.search.preload import preload
from checkers.tex.hypotheses import Target, find_targets
from checkers.tex.structure import Document, Formula

TIMEOUT = 30  # Seconds for one question. Work is the limit; this is a backstop.
_LOST_QUESTIONS = 2  # A link is given up when this many of its questions have cost a worker.
_SOUND = (Outcome.HOLDS, Outcome.ASSUMED)

Answers = dict[str, Answer]
_Context = tuple[Sequence[Target], Mapping[str, Answer], float]


def scan_document(
    document: Document,
    assumptions: Sequence[str] = (),
    stored: Mapping[str, Answer] | None = None,
    jobs: int | None = None,
    timeout: float = TIMEOUT,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Scan, Answers]:
    """The findings, and the answers to store for the next scan."""
    targets, warnings = find_targets(document, assumptions)
    found = {i: finding for i, target in enumerate(targets) if (finding := at_sight(target))}
    queue = deque(Call(_check, (i, {}), with_grace(timeout), 1) for i in range(len(targets)) if i not in found)
    answers: Answers = {}
    if not stored:  # A later scan may have nothing to search for.
        preload()
    with Pool((targets, stored or {}, timeout), jobs) as pool:
        for call, value in pool.run(queue):
            index, known = call.args
            if not isinstance(value, Lost):
                found[index], used = value
                answers |= {key: answer for key, answer in used.items() if answer.records or key not in answers}
            elif (known := _after_loss(known, value)) and call.key < _LOST_QUESTIONS:
                queue.appendleft(call._replace(args=(index, known), key=call.key + 1))
            else:
                fact, answers = targets[index].fact, answers | known
                found[index] = LinkFinding(fact.latex, fact.readings[0].text, Outcome.UNCHECKED, f"{value.reason}.")
            progress(len(found), len(targets))
    links = _with_foundations({target.fact.number: found[i] for i, target in enumerate(targets)})
    by_display: defaultdict[Formula, list[LinkFinding]] = defaultdict(list)
    for target in targets:
        span = target.fact.link.span if target.fact.link else None
        by_display[target.fact.formula].append(replace(links[target.fact.number], span=span, number=target.fact.number))
    displays = tuple(DisplayFinding(formula, tuple(by_display[formula])) for formula in document.displays)
    return Scan(document, displays, (*document.warnings, *warnings)), answers


def _check(context: _Context, index: int, known: Answers) -> tuple[LinkFinding, Answers]:
    targets, stored, seconds = context
    oracle = Oracle(ChainMap(known, stored), seconds)  # type: ignore[arg-type]
    while True:
        try:
            return check_link(targets[index], oracle), oracle.kept()
        except Stale:
            continue


def _after_loss(known: Answers, lost: Lost) -> Answers:
    """What the worker had learnt, with the question that ended it left open."""
    notes = [note for note in lost.notes if isinstance(note, Asking)]
    return known | dict(note.answered for note in notes if note.answered) | {note.key: Answer() for note in notes[-1:]}


def _with_foundations(links: dict[int, LinkFinding]) -> dict[int, LinkFinding]:
    """Tells each proved link of the formulas beneath it that are not established. Keys are in the paper's order."""
    for number, link in links.items():
        if link.outcome not in (Outcome.HOLDS, Outcome.CONDITIONAL):
            continue
        weak: dict[tuple[str, Outcome], tuple[Given, Outcome]] = {}
        for given, relation in ((g, r) for g in link.given for r in g.rests_on):
            beneath = links.get(relation)
            # A later result may itself rest on this link.
            is_known = beneath and (relation < number or beneath.outcome not in _SOUND)
            outcome = beneath.outcome if beneath and is_known else Outcome.UNCHECKED
            inherited = [
                (g, o) for g, o in (beneath.rests_on if beneath else ()) if o == Outcome.SUSPECT or outcome in _SOUND
            ]
            for pair in [(given, outcome)] * (outcome not in _SOUND) + inherited:
                weak.setdefault((pair[0].place, pair[1]), pair)
        links[number] = replace(link, rests_on=tuple(weak.values()))
    return links
