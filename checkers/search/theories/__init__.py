"""Search beyond scalars: which module knows what about which operators.

A module is imported only when a goal holds one of its operators. It defines any of these:

    facts_about(atom, earlier, kernel) -> Lemmas     cheap facts about one atom, assumed whenever it occurs. `earlier`
                                                     are the atoms before it, and `kernel` is the kernel's context
    facts_for(goal, atoms, context) -> Lemmas        more facts, for when those are not enough
    propose(goal, context) -> Plans                  a tactic. It acts on its own operators and leaves holes

`descent` joins them into one tactic, and takes goals down to arithmetic.
"""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from checkers.kernel.certificate import is_core
from checkers.language.terms import Term


class Theory(NamedTuple):
    module: str
    operators: str  # their words. "vector" stands for any term of that sort, and "random" for any random one
    in_arithmetic: bool = False  # it also acts on goals that are real arithmetic alone


THEORIES = (
    # In the order in which their plans are tried.
    Theory("asymptotics", "hidden_constant"),
    Theory("quantifiers", "forall"),
    Theory(
        "convexity", "strongly_convex lipschitz smooth increasing differentiable subgradient grad subgrad closed_convex"
    ),
    Theory("vectors", "vector"),
    Theory("probability", "P E integrable independent independent_terms random"),
    Theory("sequences", "sum prod maxof series forall"),
    Theory("calculus", "integral diff limit sup tends eventually erf asin lambert_w Gamma zeta", in_arithmetic=True),
)


@lru_cache(maxsize=1 << 16)
def _words(term: Term) -> frozenset[str]:
    own = [term.op.partition("/")[0], *["vector"] * (term.sort == "vector"), *["random"] * term.random]
    return frozenset(own).union(*map(_words, term.args))


@cache
def _provided(module: str, name: str) -> Callable[..., Any] | None:
    return getattr(import_module(f"{__name__}.{module}"), name, None)


def present(terms: Iterable[Term]) -> list[Theory]:
    """The theories that bear on these terms."""
    terms = tuple(terms)
    words, is_arithmetic = frozenset[str]().union(*map(_words, terms)), all(map(is_core, terms))
    wanted = (theory for theory in THEORIES if theory.in_arithmetic or not is_arithmetic)
    return [theory for theory in wanted if not words.isdisjoint(theory.operators.split())]


def providers(name: str, terms: Iterable[Term]) -> list[Callable[..., Any]]:
    """The function of this name in each theory that bears on the terms."""
    return [found for theory in present(terms) if (found := _provided(theory.module, name))]
