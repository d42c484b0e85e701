"""Big-O: search proposes the hidden constant and the rest is an ordinary claim. See `constants` and `families`."""

from collections.abc import Iterator

from checkers.kernel.certificate import Lemma
from checkers.language.terms import Term


def facts_about(atom: Term, _earlier: list[Term], _kernel: object) -> Iterator[Lemma]:
    if atom.op == "hidden_constant":
        yield Lemma("hidden_constant_size", atom.args)
