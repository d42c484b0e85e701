"""Restates each solved problem in ways that do not change its answer, and fails if too few stay solved.

python benchmarks/robustness.py [PATH]...
"""

import random
import re
import sys
from argparse import ArgumentParser
from collections.abc import Callable

import scoring
from scoring import Problem

from checkers.language.parser import Scope, parse_claim
from checkers.language.terms import Term, substitute, var

LEAST_SHARE = 0.98
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne", "add": "add", "mul": "mul"}

# x, y and z are the problem's own variables. Whatever their values, the others can be chosen to fit.
_IDLE = (
    "idle1 > 0",
    "0 < idle2 < 1",
    "idle3 == 2*{x} + idle1",
    "{y} <= idle4",
    "idle5 >= log(1/idle2)/idle1^2",
    "idle6^2 + {z}^2 >= 1",
    "exp({x}) <= idle4*idle7",
    "idle8 == sqrt(1 + {y}^2)",
    "{z} < {z}^2 + 1",
    "{x} != 1000003/7",
)


def _with_terms(problem: Problem, change: Callable[[Term], Term]) -> Problem:
    scope = Scope({name: var(name, sort) for name, sort in problem["vars"].items()})
    claim, *given = (str(change(parse_claim(text, scope))) for text in (problem["claim"], *problem["given"]))
    return problem | {"claim": claim, "given": given}


def renamed(problem: Problem, chance: random.Random) -> Problem | None:
    """The new names sort in another order."""
    old = list(problem["vars"])
    new = {name: f"v{number}" for name, number in zip(old, chance.sample(range(100), len(old)), strict=True)}
    texts = (problem["claim"], *problem["given"])
    claim, *given = (re.sub(r"[^\W\d]\w*", lambda word: new.get(word[0], word[0]), text) for text in texts)
    sorts = {new[name]: sort for name, sort in problem["vars"].items()}
    return problem | {"claim": claim, "given": given, "vars": sorts} if old else None


def reordered(problem: Problem, chance: random.Random) -> Problem | None:
    """Hypotheses are shuffled, and half of all relations, sums and products are written the other way round."""

    def turned(term: Term) -> Term:
        term = term.with_args(map(turned, term.args))
        return Term(_MIRRORED[term.op], term.args[::-1]) if term.op in _MIRRORED and chance.random() < 0.5 else term

    return _with_terms(problem | {"given": chance.sample(problem["given"], len(problem["given"]))}, turned)


def reindexed(problem: Problem, chance: random.Random) -> Problem | None:
    """Each integer variable, and the index of each sum and product, moves by one."""
    integers = [var(name, "int") for name, sort in problem["vars"].items() if sort == "int"]
    moved = {n: n + 1 if chance.random() < 0.5 else n - 1 for n in integers}

    def shifted(term: Term) -> Term:
        term = term.with_args(map(shifted, term.args))
        if term.op not in ("sum", "prod"):
            return term
        body, k, *ends = term.args
        return term.with_args([substitute(body, {k: k - 1}), k, *(e if e.op == "oo" else e + 1 for e in ends)])

    changed = _with_terms(problem, lambda term: substitute(shifted(term), moved))
    return None if changed == _with_terms(problem, lambda term: term) else changed


def padded(problem: Problem, chance: random.Random) -> Problem | None:
    names = {key: chance.choice(list(problem["vars"]) or ["idle1"]) for key in "xyz"}
    given = list(problem["given"])
    for idle in _IDLE:
        given.insert(chance.randint(0, len(given)), idle.format(**names))
    return problem | {"given": given, "vars": problem["vars"] | {f"idle{i}": "real" for i in range(1, 9)}}


def integral(problem: Problem, chance: random.Random) -> Problem | None:
    """A real variable that has only lower bounds by numbers becomes an integer, which only weakens a true claim."""

    def is_unbounded(name: str) -> bool:
        mentions = (text for text in problem["given"] if re.search(rf"\b{name}\b", text))
        return all(re.fullmatch(rf"{name}>=?[-\d./]+|[-\d./]+<=?{name}", text.replace(" ", "")) for text in mentions)

    reals = [name for name, sort in problem["vars"].items() if sort == "real" and is_unbounded(name)]
    is_fit = reals and problem["truth"] is True
    return problem | {"vars": problem["vars"] | {chance.choice(reals): "int"}} if is_fit else None


CHANGES = (renamed, reordered, reindexed, padded, integral)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    scoring.add_arguments(parser)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_intermixed_args()
    problems = scoring.scalar_problems(arguments)
    marked = scoring.marks(problems, arguments.timeout, arguments.jobs)
    solved = [problem for problem, mark in zip(problems, marked, strict=True) if mark.outcome == "right"]
    print("| Change | Still solved | Of | Lost | Wrong |\n|---|---|---|---|---|")
    fails = False
    for change in CHANGES:
        changed = [new for p in solved if (new := change(p, random.Random(f"{arguments.seed} {p['id']}")))]
        marked = scoring.marks(changed, arguments.timeout, arguments.jobs)
        right, lost, wrong = (scoring.ids(marked, outcome) for outcome in ("right", "open", "wrong"))
        print(
            f"| {change.__name__} | {len(right)} | {len(changed)} | {' '.join(lost)} | {' '.join(wrong)} |", flush=True
        )
        fails |= bool(wrong) or len(right) < LEAST_SHARE * len(changed)
    return int(fails)


if __name__ == "__main__":
    sys.exit(main())
