"""Puts terms in place of a formula's variables and arbitrary functions."""

from collections.abc import Mapping

from checkers.kernel.certificate import require
from checkers.kernel.lowering import is_integer, lower
from checkers.language.errors import InputError
from checkers.language.terms import OVER_OUTCOMES, Symbol, Term, body_at, substitute, subterms, var


def instantiated(
    term: Term, values: Mapping[Term, Term], functions: Mapping[Symbol, Term], keeps_form: bool = False
) -> Term:
    """Each function is given as by `terms.abstracted`. All are replaced at once, and nothing is captured."""
    require(all(v.sort == t.sort for v, t in values.items()), "a value has the wrong sort")
    # A function's own variables travel under names that are new here, so that no binder or value meets them.
    taken = [t.value for t in subterms(term, *functions.values()) if t.is_variable] if functions else []
    mark = "#" * (1 + max((name.count("#") for name in taken), default=0))
    disguise = {v: var(mark + v.value, v.op) for f in functions.values() for v in f.free}
    hidden = {symbol: substitute(f, disguise) for symbol, f in functions.items()}
    done: dict[tuple[Term, bool], Term] = {}

    def visit(t: Term, over_outcomes: bool) -> Term:
        if (t, over_outcomes) not in done:
            inner = t.with_args(visit(a, over_outcomes or t.op in OVER_OUTCOMES) for a in t.args)
            is_replaced = t.op == "app" and t.value in hidden
            if is_replaced and over_outcomes and hidden[t.value].random and not t.value.random:
                body = _body(functions[t.value])
                raise InputError(f"'{t.value.name}' is not random, so {body} cannot replace it inside a probability.")
            done[t, over_outcomes] = _applied(hidden[t.value], inner) if is_replaced else inner
        return done[t, over_outcomes]

    replaced = visit(term, False) if functions else term
    result = substitute(replaced, {**values, **{new: v for v, new in disguise.items()}})
    return result if keeps_form else lower(result)


def _body(function: Term) -> Term:
    return _body(function.args[0]) if function.op == "lambda" else function


def _applied(function: Term, application: Term) -> Term:
    symbol, result = application.value, function
    for parameter, arg in zip(symbol.parameters, application.args, strict=True):
        require(result.op == "lambda" and result.args[1].op == parameter.op, f"{function} does not fit {symbol.name}")
        result = body_at(result, arg)
    if result.sort != application.sort:
        raise InputError(f"'{symbol.name}' is a {application.sort}, and {_body(function)} is not.")
    if symbol.sort == "int" and not is_integer(result):
        raise InputError(f"'{symbol.name}' takes integer values, and {_body(function)} need not.")
    return result
