"""Particular numbers, vectors, functions and random quantities, for the parameters of axioms."""

from functools import cache
from random import Random

import numpy as np

from checkers import Proof
from checkers.kernel.signature import symbols_in
from checkers.language.terms import Symbol, abstracted, call, num, var
from tests.soundness import cases, chance
from tests.soundness.worlds import NUMBERS, VECTORS, World

_PROOF = Proof("Specimens")
_PROOF.variables("i, j, k, m, n: int", "x, y, t, h0, h1, h2, h3, h4: real", "v, w, e0, e1, e2, e3, e4: vector")
for _source in [("s(i)", "sign"), ("B(i)", "bernoulli", "1/4"), ("D(i)", "uniform", "3"), ("M(i, j)", "sign")]:
    _PROOF.source(*_source)
for _source in [("N(i)", "normal", "1"), ("T(i)", "exponential", "1"), ("L(i)", "laplace", "1")]:
    _PROOF.source(*_source)
for _source in [("G(i)", "geometric", "1/2"), ("C(i)",), ("U(i)",), ("coin(i)", "bernoulli", "h4")]:
    _PROOF.source(*_source)
_PROOF.define("inverse(x)", "1/x + 1", given="x > 0")
_PROOF.define("pair(i)", "s(i) + 2*s(i + 1)", given="i >= 1")
_PROOF.define("light(i)", "U(i) + 1", given="i >= 1")
_PROOF.define("heavy(i)", "abs(C(i))", given="i >= 1")
_PROOF.recurrence("walk(0) == 0", "walk(n + 1) == walk(n) + s(n + 1)")
_PROOF.recurrence("drift(0) == U(1)", "drift(n + 1) == drift(n)^2 + ite(n >= 1, C(1), U(1))")
NAMED_LAWS = ("normal", "exponential", "laplace", "geometric", "subgaussian")
NAMES, LAWS = _PROOF.names, {"C": "cauchy", "U": "flat"}

# h0, ..., h4 and e0, ..., e4 have the oracle's special values. Any other variable is one that an axiom might capture.
KINDS = {
    "real": "h0; h1; h2; h3; h4; h0; h1; h1; -h3; 3*h1; h3^2; x",
    "special": "h0; h1; h2; h3; h4; h0; h1",
    "int": "0; 1; 2; 3; -1; 1; 2; k; n",
    "row": "1; 2; 1; 2; 0; 3; h4",
    "vector": "e0; e1; e2; e3; e4; e1; v",
    "real -> real": "0; 1; x; -x; 2*x + 1; x^2/2; x^2; -x^2/2; abs(x); -abs(x); max(x, 0);"
    "abs(x) + x^2/2; x^3; (x - 1)^2",
    "vector -> real": "0; 1; inner(v, e1); -inner(v, e1); 2*inner(v, e1) + 1; norm(v)^2/2; norm(v)^2;"
    "-norm(v)^2/2; norm(v); -norm(v); inner(v, e1)^2 - inner(v, e1);"
    "inner(v, e1)^2/2; abs(inner(v, e1)); norm(v)^2/2 + inner(v, e2)^2/2; norm(v - e1)^2; inner(v, e1)^3",
    "vector -> vector": "v; e1; 2*v; -v/2; inner(v, e1)*e2; norm(v)*v",
    "real -> vector": "e1; x*e1; abs(x)*e2; x^2*e1",
    "vector -> bool": "norm(v) <= 1; inner(v, e1) <= 0; v == e0; norm(v) < 1; norm(v) >= 1; norm(v) < 0; 0 <= 1",
    "int -> real": "0; 1; -1; k; -k; k^2; (1/2)^k; (-1/2)^k; 2*(1/2)^k; (-1)^k; exp(k); exp(1); 2 - k; n",
    "int -> vector": "e1; k*e3; e1 + (-1)^k*e2",
    "int int -> real": "k; j; k*j; k^2 - j; 2^j*k",
    "finite": "s(1); s(2); B(1); -B(1); s(1)*s(2); s(1) + B(2); D(1); 0; 1; s(1) + s(2); s(3); abs(s(1) + s(2))",
    "heavy": "C(1); abs(C(1)); -abs(C(1)); atan(C(1)); s(1)*C(2); abs(C(2)); C(1) + 1; abs(C(1))^(1/3); C(1)*B(1)",
    "atomless": "U(1); U(1)^2; 1 - U(1); N(1); abs(N(1)); N(2) + s(1); U(2); indicator(U(1) == 1/2)",
    "normal": "N(1); N(1); N(2); -N(1); 2*N(1) + 1; N(2) + 1; 0; 1",
    "exponential": "T(1); T(1)/2; 2*T(1)",
    "laplace": "L(1); 2*L(1); L(1) + 1; L(1)/2 - 1",
    "geometric": "G(1); G(1); 1",
    "subgaussian": "s(1); N(1); s(1) + 1; B(1); 0; L(1); 2*s(1)",
    "event": "s(1) == 1; s(1) == -1; s(2) == 1; B(1) == 1; s(1) + s(2) >= 0; 0 <= 1; 1 <= 0; U(1) <= 1/2; U(1) > 1/2;"
    "U(1) != 1/2; C(1) > 1; s(1) == s(2)",
    "random vector": "s(1)*e1; s(2)*e3; B(1)*e1 + s(1)*e2; e4; U(1)*e1; C(1)*e1; abs(C(1))*e3; N(1)*e3",
    "int -> random": "s(k); k*B(k); s(1); s(k)*s(k + 1); k; s(k) + s(0); abs(C(1))*k; ite(k == 1, C(1), s(k));"
    "ite(k == 1, U(1), B(k)); N(k); N(1); 0",
    "int -> event": "s(k) == 1; B(k) == 1; s(1) == 1; D(1) == k; k/4 < U(1) <= (k + 1)/4; s(k) == s(0); C(1) > k",
    "int -> random vector": "s(k)*e1; k*e3 + B(k)*e2; abs(C(1))*e1; U(1)*k*e3",
    "entry": "s(1); B(2); D(1); D(k); N(1); T(1); L(2); G(1); C(1); U(1); coin(1); D(D(1)); N(D(1))",
    "name": "inverse(h1); inverse(h2); inverse(h0); pair(1); pair(0); pair(h4); walk(2); walk(0); walk(-1); walk(k);"
    "light(1); heavy(1); heavy(0)",
    "of rows": "s(1); s(2); s(0); pair(1); pair(2); pair(0); walk(2); M(1, 1); M(1, 2); M(2, 1); M(0, 1); s(D(1));"
    "s(1)*s(2); s(1)*s(1); s(0)*s(2); s(2)*s(1); s(1)*B(2); s(1)*B(1); s(0)*B(0); s(k)*s(n); average(s(1)*B(2), 1);"
    "average(s(1)*B(1), 1); sum(s(i), i, 1, 2); sum(s(i + 1), i, 1, 2); sum(s(1), i, 1, 2); U(1); U(2); C(1); C(2);"
    "s(1)*abs(C(1)); D(1); 1",
    "built up": "exp(C(1)); exp(U(1)) - s(1); sin(C(1))*N(1); 2^U(1); 2^N(1); U(1)^2/3; exp(-N(1)^2)^(-1); 1/exp(N(1));"
    "sum(U(1)*i, i, 1, 2); average(U(1)*N(2), 1); conditional(U(1), s(1)); light(1)*s(1); heavy(1); heavy(0);"
    "drift(1); drift(2); drift(-1)",
    "mean": "E(s(1)^2); E(D(1)); E(D(1)^2); P(B(1) == 1); E(pair(1)); E(inverse(D(1))); P(s(1) == s(2)); E(coin(1));"
    "sum(inverse(i), i, 0, 2); E(sum(i*B(i), i, 1, 2)); inverse(h2); inverse(h3); E(N(1)^2); E(s(D(1))); E(pair(0)^2)",
    "formula": "x^3; exp(x/8); abs(x); sin(x)*x; sqrt(x^2); 1/(1 + x^2); max(x, 1); h3*x^2; atan(x)",
    "quantified": "forall(k <= 2, k, 0, 2); forall(k <= 2, k, 0, 3); forall(x^2 >= 0, x); forall(x <= 1, x);"
    "forall(k^2 >= k, k); forall(norm(v) >= 0, v); forall(s(k) >= 0, k, 1, 2)",
    "binder": "sum(k, k, 1, 3); sum(abs(k), k, 1, 3); sum(abs(k), k, -1, 3); sum(k, k, -1, 3); sum(j, j, 1, n);"
    "convex(abs(x), x); convex(sqrt(x^2), x); convex(-abs(x), x); maxof(k, k, 1, 3); maxof(k^2, k, 1, 3)",
    "operation": "exp(h1); exp(h0); exp(h4*2); h1*h3; h3*h1; inverse(h1); inverse(h4*2); s(1); s(2);"
    "s(h1); E(s(1)); E(B(1))",
}


@cache
def _read(text):
    return [NAMES.read(part) for part in text.split(";")]


def of(rng, text):
    """One of a kind, or one of the terms in a text."""
    return rng.choice(_read(KINDS.get(text, text)))


def quantity(rng):
    return of(rng, rng.choice(["finite", "finite", "heavy", "atomless"]))


def anything(rng):
    return quantity(rng) if rng.random() < 0.7 else of(rng, rng.choice(["event", "random vector", "real"]))


def function(rng, symbol):
    """As the kernel takes it: a `lambda` in the symbol's parameters."""
    takes = [p.op for p in symbol.parameters]
    gives = (
        {"real": "random", "bool": "event", "vector": "random vector"}[symbol.sort] if symbol.random else symbol.sort
    )
    gives = "bool" if symbol.sort == "bool" and takes != ["int"] else gives
    letters = [NAMES.terms[{"int": "kj"[takes[:i].count("int")], "real": "x"}.get(s, "v")] for i, s in enumerate(takes)]
    if len(takes) == 2 and takes[0] == "int" != takes[1]:
        body = of(rng, "1; k; 2 - k") * of(rng, f"{takes[1]} -> {gives}")
    else:
        body = of(rng, f"{' '.join(takes)} -> {gives}")
    return abstracted(body, *letters)


def for_parameter(rng, parameter, statement):
    """A term for a parameter of an axiom that is text."""
    if not isinstance(parameter, Symbol):
        # The oracle's grid is fine enough only around its special points.
        is_point = any(word in statement for word in ("subgrad", "forall(f(y)"))
        return of(rng, "special" if is_point and parameter.op == "real" else parameter.op)
    if parameter.parameters:
        if parameter.random and "normal(" in statement:
            return abstracted(of(rng, "N(k); N(1); -N(1); 1"), var("k", "int"))
        return function(rng, parameter)
    if parameter.sort != "real":
        return of(rng, "event" if parameter.sort == "bool" else "random vector")
    laws = [law for law in NAMED_LAWS if f"{law}(" in statement]
    is_rows = any(word in statement for word in ("same_law", "split_at_row", "redrawn"))
    return of(rng, rng.choice(laws or ["of rows"])) if (laws or is_rows) and rng.random() < 0.85 else quantity(rng)


def _family(op):
    return lambda rng: call(
        op, of(rng, "int -> random"), var("k", "int"), of(rng, "1; 1; 0; 2; h4"), of(rng, "2; 3; 2; 1")
    )


def _given(rng):
    if (choice := rng.random()) < 0.3:
        return call("joint", of(rng, "finite"), of(rng, "finite"))
    return _family("history")(rng) if choice < 0.4 else anything(rng)


def _scalar_total(rng):
    ops = ("add", "sub", "mul", "div", "neg", "abs", "floor")
    if rng.random() < 0.15:
        body, low = rng.choice(["(1/2)^k", "x*(-1/3)^k", "k*(1/4)^k", "(-1)^k", "k"]), rng.choice(["0", "n", "1/2"])
        return of(rng, f"sum({body}, k, {low}, oo)")
    return cases.binder(rng, rng.choice(["sum", "sum", "prod"]), rng.choice([2, 2, 3]), (*ops, "sum"))


def _kind(text):
    return lambda rng: of(rng, text)


def _either(*makers):
    return lambda rng: rng.choice(makers)(rng)


def _small(rng):
    return num(cases.number(rng, rng.choice(["int", "int", "real"])))


def _closed(rng):
    return cases.term(rng, 1, leaves=())


def _lambda(text, *letters):
    return lambda rng: abstracted(of(rng, text), *map(NAMES.terms.get, letters))


def _joint(rng):
    return call("joint", *(of(rng, "s(1); s(2); B(1); s(1)*s(2)") for _ in range(rng.choice([1, 1, 2]))))


# The parameters of built lemmas and checkers, by name. "lemma.parameter" comes first. A list is for *parameters.
_FACTOR, _ROWS, _PART = _either(quantity, quantity, _kind("random vector")), _kind("of rows"), _kind("finite")
MAKERS = {
    **dict.fromkeys(["total", "series"], _scalar_total),
    **dict.fromkeys(["middle", "by", "power", "order", "n", "low", "high"], _small),
    **dict.fromkeys(["a", "b", "c", "d", "i", "m", "index", "row"], _kind("row")),
    **dict.fromkeys(["x", "y", "factor", "small", "other", "independent_factors.a", "independent_factors.b"], _FACTOR),
    **dict.fromkeys(["given", "more", "less", "known_through.middle"], _given),
    **dict.fromkeys(["family", "images"], _family("independent_terms")),
    **dict.fromkeys(["original", "changed", "known", "drawn", "renumbered.a", "renumbered.b", "quantity"], _ROWS),
    **dict.fromkeys(["congruent.a", "congruent.b"], _either(_kind("operation"), _kind("binder"))),
    **dict.fromkeys(["extensional.a", "extensional.b"], _kind("binder")),
    **dict.fromkeys(["enclosure.term", "exact.term"], _closed),
    "term": _either(anything, _given),
    "known_equal.other": anything,
    "past": _family("history"),
    "entry": _kind("entry"),
    "name": _kind("name"),
    "sigma": _kind("real"),
    "signs": _kind("s(1); M(1, 1); B(1)"),
    "formula": _kind("quantified"),
    "value": _either(_kind("row"), _kind("vector"), _ROWS),
    "uniform_value.value": _kind("1; 3; 0; 4; h4; D(1); D(2); D(2) + 1; B(1) + 1; s(1)"),
    "exact.value": _small,
    "gradient": lambda rng: call("grad", of(rng, "formula"), var("x"), of(rng, "special")),
    "subgaussian_by_mgf.x": _kind("subgaussian"),
    "bounded_parts.whole": _kind("built up"),
    "stops": [_kind("U(1); C(1); N(1); light(1)")],
    "written_out.term": _kind("mean"),
    "names": [_kind("inverse(x)"), _kind("pair(i)")],
    "terms": [_ROWS, _ROWS],
    "parts": [_either(quantity, _kind("event"))] * 2,
    "whole": lambda rng: call("independent", *_joint(rng).args, *_joint(rng).args),
    "pairs": [_PART, _joint, _PART, _joint],
    "frozen.f": _lambda("x*y; x + y; abs(x - y); y^2", "x", "y"),
    "frozen.g": _lambda("0; x; 1; max(abs(x), 1); x/4", "x"),
    **dict.fromkeys(["frozen.x", "frozen.y", "frozen.given"], _kind("s(1); s(2); B(1); s(1)*s(2); 1; C(1); C(1)*B(2)")),
}


@cache
def reads_any_law(maker):
    rng = Random(0)
    return {"C", "U"} <= {symbol.name for _ in range(60) for symbol in symbols_in(maker(rng))}


def careless(rng, term, is_scalar):
    """What a certificate might wrongly put there: a fraction for an integer, or something random or bound."""
    other = of(
        rng, "v; B(1)*e1" if "vector" in (term.sort, *(a.sort for a in term.args[:1])) else "h4; s(1); B(1); k; x"
    )
    if is_scalar or term.sort != "function":
        return (term + of(rng, "1/2; k; x") if is_scalar else other) if term.sort == other.sort else term
    body, x = term.args
    return abstracted(body + other if body.sort == other.sort else careless(rng, body, False), x)


def world(dimension, is_fine=True):
    numbers = {**{f"h{i}": x for i, x in enumerate(NUMBERS)}, "x": 2, "y": -1, "t": 0.5, "k": 2, "n": 1, "m": 3, "j": 0}
    vectors = {**{f"e{i}": x for i, x in enumerate(VECTORS)}, "v": VECTORS[3], "w": VECTORS[4]}
    point = {NAMES.terms[name]: np.float64(x) for name, x in numbers.items()}
    point |= {NAMES.terms[name]: tuple(map(np.float64, x[:dimension])) for name, x in vectors.items()}
    return World(point, dimension, chance.Space(NAMES, LAWS, is_fine))
