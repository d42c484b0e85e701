"""Instances of axioms and of earlier steps: formulas that hold for all values of their variables.

An axiom is text in the claim language, under its name and parameters. A parameter's first letter gives its sort:

    i j k m n   an integer; the instance is conditional on the term given for it being one
    u v w       a vector          A B C       an event
    U V         a random vector   X Y Z W     a random quantity          any other   a real

`f(k)` or `A(k)` is a function, to be given as by `terms.abstracted`. Only a capital may be given a random term that
ends up inside P(...) or E(...). What text cannot say is a function with the decorator `built` or `checker`.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from checkers.kernel.certificate import Lemma, Rejected, Trace, require
from checkers.kernel.lowering import integral, literal_integer, lower
from checkers.kernel.schemas import instantiated
from checkers.kernel.signature import Meanings
from checkers.kernel.statements import STEP, Instance, instance_of_step, replacements
from checkers.language.operators import AXIOMS
from checkers.language.parser import Scope, parse_claim
from checkers.language.terms import BINDERS, Sort, Symbol, Term, conj, renamed, var

Builder = Callable[..., Term | Instance]
BUILT: dict[str, Builder] = {}  # from terms
CHECKERS: dict[str, Builder] = {}  # from the meanings of the names, and terms
ALMOST_SURE: set[str] = set()  # the axioms that may fail with probability 0
NUMERIC: set[str] = set()  # those that rest on an enclosure

_SORTS: dict[str, Sort] = {
    **dict.fromkeys("ijkmn", "int"),
    **dict.fromkeys("uvwUV", "vector"),
    **dict.fromkeys("ABC", "bool"),
}
B = TypeVar("B", bound=Builder)


class Schema(NamedTuple):
    parameters: list[Term | Symbol]
    formula: Term


def built(function: B) -> B:
    BUILT[function.__name__] = function
    return function


def checker(function: B) -> B:
    CHECKERS[function.__name__] = function
    return function


@cache
def schema(name: str) -> Schema:
    head = next((head for head in AXIOMS if head.split()[0] == name), None)
    if head is None:
        raise Rejected(f"no axiom is called {name}")
    parameters = [_parameter(*match) for match in re.findall(r" (\w+)(?:\(([^)]*)\))?", head)]
    names = {letter: var(letter, _SORTS.get(letter, "real")) for letter in "abcuvwxyz"}  # for a quantifier to bind
    names |= {v.value: v for p in parameters for v in (p.parameters if isinstance(p, Symbol) else [p])}
    symbols = {p.name: p for p in parameters if isinstance(p, Symbol)}
    # Left as written: lowering would use the integer parameters' sort before their terms are known.
    formula = parse_claim(AXIOMS[head], Scope(names, symbols, is_open=False))
    require(formula.free <= set(parameters), f"the axiom {name} has a variable that is no parameter")
    return Schema(parameters, formula)


def _parameter(name: str, arguments: str) -> Term | Symbol:
    sort = _SORTS.get(name[0], "real")
    if not arguments and name[0].islower():
        return var(name, sort)
    takes = tuple(var(a, _SORTS.get(a[0], "real")) for a in re.findall(r"\w+", arguments))
    return Symbol(name, sort, takes, random=name[0].isupper())


def instance(lemma: Lemma) -> Term:
    """The formula of an axiom that needs no context."""
    return parts(lemma, None).formula


def used(lemma: Lemma, trace: Trace) -> Instance:
    """The instance, with the constants at their values, noting in the trace what it relies on."""
    context, is_step = trace.context, lemma.name.startswith(STEP)
    if not is_step and lemma.name not in CHECKERS:
        found = parts(lemma, None)
    elif context is None:
        raise Rejected(f"{lemma.name} is about the names of a proof")
    else:
        signature, trace.uses_context = context.meanings.signature, True
        for id in [*[lemma.name.removeprefix(STEP)] * is_step, *signature.checks_beneath(*lemma.terms)]:
            require(context.may_use(id), f"the step {id!r} does not come before this one")
            trace.steps.add(id)
        found = parts(lemma, signature.meanings_at()).valued(context.meanings)
        if is_step and (step := signature.statements[lemma.name.removeprefix(STEP)]).names is signature:
            trace.replaced.update((step.id, symbol.name) for symbol, _ in replacements(step, lemma.terms, signature))
    trace.axioms.update([lemma.name] * (not is_step))
    trace.numeric |= lemma.name in NUMERIC
    trace.almost_sure_facts += found.almost_surely
    return found


@lru_cache(maxsize=1 << 14)
def parts(lemma: Lemma, meanings: Meanings | None) -> Instance:
    terms = [lower(t) for t in lemma.terms]
    if meanings and lemma.name.startswith(STEP):
        return instance_of_step(meanings.signature.statements[lemma.name.removeprefix(STEP)], terms, meanings.signature)
    if meanings and lemma.name in CHECKERS:
        found = CHECKERS[lemma.name](meanings, *map(meanings.valued, terms))
    else:
        found = BUILT[lemma.name](*terms) if lemma.name in BUILT else _from_text(lemma.name, terms)
    if isinstance(found, Term):
        found = Instance(found.args[:1], found.args[1]) if found.op == "implies" else Instance((), found)
    require(found.formula.is_formula, "an axiom's instance is no claim")
    return Instance(tuple(map(lower, found.conditions)), lower(found.fact), lemma.name in ALMOST_SURE)


def _from_text(name: str, terms: list[Term]) -> Instance:
    parameters, formula = schema(name)
    pairs = list(zip(parameters, terms, strict=True))
    values = {p: t for p, t in pairs if isinstance(p, Term)}
    functions = {p: t for p, t in pairs if isinstance(p, Symbol)}
    if name in ALMOST_SURE:
        fixed = [t for p, t in pairs if not p.random and not (isinstance(p, Term) and p.op == "int")]
        require(not any(t.random for t in fixed), f"{name} holds almost surely only for fixed values")
    for symbol, function in reversed(functions.items()):
        if symbol.parameters and function.op == "lambda":
            formula = _with_index(formula, symbol.parameters[0].value, function.args[1].value)
    *conditions, fact = (
        instantiated(t, values, functions) for t in (formula.args if formula.op == "implies" else [formula])
    )
    guards = [integral(t) for p, t in values.items() if p.op == "int" and literal_integer(t) is None]
    return Instance((conj(*guards), *conditions), fact)


def _with_index(term: Term, old: str, new: str) -> Term:
    """Bound variables take the name that the author gave them, since other premises may speak of that."""
    term = term.with_args(_with_index(a, old, new) for a in term.args)
    if term.op not in BINDERS or term.args[1].value.rstrip("'") != old:
        return term
    variable = var(new + term.args[1].value[len(old) :], term.args[1].op)
    return term if variable in term.args[0].free else renamed(term, variable)
