"""Goals and certificates written as text. The names j, k, m and n are integers."""

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lowering import lower
from checkers.language.parser import Scope, declare, parse

SCOPE = Scope(declare(dict.fromkeys("jkmn", "int")))


def read(text):
    return lower(parse(text, SCOPE))


def goal(text):
    """Hypotheses come before `implies`."""
    return Goal.of((), read(text))


def lemma(text):
    """The name and then each argument, separated by semicolons."""
    name, *arguments = text.split(";")
    return Lemma(name, tuple(map(read, arguments)))


def step(rule, *terms, data=(), lemmas=(), then=()):
    return Certificate(rule, tuple(map(read, terms)), tuple(then), tuple(map(lemma, lemmas)), tuple(data))


def z3(*lemmas, engine="nlsat", hide=()):
    return step("smt", *hide, data=(engine, 100_000), lemmas=lemmas)
