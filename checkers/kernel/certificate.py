"""Goals and certificates: plain data, which anyone may build and only `rules.check` believes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from checkers.kernel.lowering import lower
from checkers.language.codec import decode, encode
from checkers.language.terms import BINDERS, Term, conj, conjuncts, implies, variables

# One letter for each argument of a core operation: n for a number, f for a formula.
_SHAPES = {
    **dict.fromkeys(["num", "real", "int", "pi"], ""),
    **dict.fromkeys(["neg", "exp", "log", "sin", "cos", "atan", "abs", "floor", "factorial", "converges"], "n"),
    **dict.fromkeys(["add", "sub", "mul", "div", "pow", "min", "max", "binomial", "lt", "le", "eq"], "nn"),
    **{"sum": "nnnn", "prod": "nnnn", "series": "nnn", "infprod": "nnn", "ite": "fnn", "not": "f", "implies": "ff"},
}

# What Python raises on data of the wrong shape or size.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Rejected(Exception):
    """A certificate does not prove its goal."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


@lru_cache(maxsize=1 << 16)
def is_core(term: Term) -> bool:
    """Whether the term is well formed and uses only operations that the kernel knows."""
    shape = "".join("f" if a.is_formula else "n" for a in term.args)
    return (
        shape == ("f" * len(shape) if term.op in ("and", "or") else _SHAPES.get(term.op))
        and (term.op in ("num", "real", "int")) == (term.value is not None)
        and (term.op not in BINDERS or term.args[1].op == "int")
        and (term.op != "converges" or term.args[0].op in ("series", "infprod"))
        and all(map(is_core, term.args))
    )


@dataclass(frozen=True)
class Goal:
    """For all values of the variables, the hypotheses imply the claim. Build one with `Goal.of`."""

    hypotheses: tuple[Term, ...]
    claim: Term

    @staticmethod
    def of(hypotheses: Iterable[Term], claim: Term) -> Goal:
        assumed, claim = [lower(h) for h in hypotheses], lower(claim)
        while claim.op == "implies":
            assumed.append(claim.args[0])
            claim = claim.args[1]
        return Goal(conjuncts(*assumed), claim)

    def assuming(self, *formulas: Term) -> Goal:
        return Goal.of([*self.hypotheses, *formulas], self.claim)

    def showing(self, claim: Term) -> Goal:
        return Goal.of(self.hypotheses, claim)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.hypotheses, self.claim)

    @property
    def variables(self) -> list[Term]:
        return variables(*self.terms)

    @property
    def formula(self) -> Term:
        return implies(conj(*self.hypotheses), self.claim)

    def to_json(self) -> list[str]:
        return [encode(t) for t in self.terms]

    @staticmethod
    def from_json(data: list[str]) -> Goal:
        *hypotheses, claim = map(decode, data)
        return Goal(tuple(hypotheses), claim)


class Lemma(NamedTuple):
    """An instance of a statement in `lemmas`."""

    name: str
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Certificate:
    """One use of a rule, with a child for each goal that the rule leaves. `rules` says what the fields mean."""

    rule: str
    terms: tuple[Term, ...] = ()
    children: tuple[Certificate, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    data: tuple[int | str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        fields = {
            "terms": [encode(t) for t in self.terms],
            "lemmas": [[name, *map(encode, terms)] for name, terms in self.lemmas],
            "data": list(self.data),
            "children": [c.to_json() for c in self.children],
        }
        return {"rule": self.rule, **{name: value for name, value in fields.items() if value}}

    @staticmethod
    def from_json(data: dict[str, Any]) -> Certificate:
        return Certificate(
            data["rule"],
            tuple(map(decode, data.get("terms", ()))),
            tuple(map(Certificate.from_json, data.get("children", ()))),
            tuple(Lemma(name, tuple(map(decode, terms))) for name, *terms in data.get("lemmas", ())),
            tuple(data.get("data", ())),
        )
