"""A name's formula or domain may mention a constant that its arguments do not. No binder may capture that."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from checkers.language.terms import BINDERS, Term, fresh, renamed

if TYPE_CHECKING:
    from checkers.kernel.signature import Signature


def apart(term: Term, names: Signature) -> Term:
    """The term with a new name for each bound variable that is also a constant beneath the names in its body."""
    if not any(map(names.is_constant, _bound(term))):
        return term
    term = term.with_args(apart(arg, names) for arg in term.args)
    if term.op in BINDERS and names.is_constant(x := term.args[1]):
        body, *hidden = names.beneath(term.args[0])
        if any(x in text.free for text in hidden):
            return renamed(term, fresh(x.value, x.op, [body, *names.terms.values()]))
    return term


@lru_cache(maxsize=1 << 16)
def _bound(term: Term) -> frozenset[Term]:
    return frozenset(term.args[1:2] if term.op in BINDERS else ()).union(*map(_bound, term.args))
