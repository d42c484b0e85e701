"""Encodes a goal as an SMT-LIB query over the reals, and asks z3.

The query is a relaxation: each atom that is not polynomial becomes a fresh real, and so does each integer. So
`unsat` proves the goal, and `sat` says nothing. z3 never sees its own division, power or integer sort. A vector atom
becomes a real too: some linear functional keeps apart any finitely many vectors that differ.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Literal

import z3

from checkers.kernel.canonical import MAX_DEGREE, canonical, monomial_term, polynomial
from checkers.kernel.certificate import Goal, require
from checkers.kernel.lowering import is_integer, literal_integer
from checkers.language.numbers import rational_text
from checkers.language.terms import CONNECTIVES, ONE, ZERO, Term, negate, num

# "linear" also hides each product of atoms; "smt" linearises as it goes; "nlsat" is complete, and can be slow.
ENGINES = ("linear", "smt", "nlsat")

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "neg": "-", "lt": "<", "le": "<=", "eq": "=", "implies": "=>"}
_INLINE_LENGTH = 160
_MAX_EFFORT = 2**32 - 1  # z3 wraps a larger limit around, and takes 0 for no limit
_lasting: dict[bool, z3.Context] = {}  # one for linear queries, and one for the rest
_refuted: dict[bytes, int] = {}  # with an effort that was enough


class Query:
    """The hypotheses and the negated claim. `hidden` terms become fresh reals, whatever their form."""

    def __init__(self, goal: Goal, engine: str, hidden: Iterable[Term] = ()) -> None:
        require(engine in ENGINES, "no such engine")
        self.engine, self.hidden = engine, frozenset(hidden)
        self.atoms: dict[Term, str] = {}
        self.preamble: list[str] = []
        self.encoded: dict[Term, str] = {}
        self.assertions = [self.encode(f) for f in (*goal.hypotheses, negate(goal.claim))]

    @cached_property
    def text(self) -> str:
        return "\n".join([*self.preamble, *(f"(assert {a})" for a in self.assertions)])

    def encode(self, term: Term) -> str:
        if (text := self.encoded.get(term)) is None:
            text = self._formula(term) if term.is_formula else self._number(term)
            if len(text) > _INLINE_LENGTH:
                name = f"d{len(self.preamble)}"
                self.preamble.append(f"(define-fun {name} () {'Bool' if term.is_formula else 'Real'} {text})")
                text = name
            self.encoded[term] = text
        return text

    def _applied(self, term: Term) -> str:
        return f"({_SIGNS.get(term.op, term.op)} {' '.join(map(self.encode, term.args))})"

    def _atom(self, term: Term) -> str:
        if term not in self.atoms:
            self.atoms[term] = f"v{len(self.atoms)}"
            self.preamble.append(f"(declare-const {self.atoms[term]} {'Bool' if term.is_formula else 'Real'})")
        return self.atoms[term]

    def _formula(self, formula: Term) -> str:
        if formula.op in CONNECTIVES:
            return self._applied(formula) if formula.args else "true" if formula.op == "and" else "false"
        if formula.op not in ("lt", "le", "eq"):
            return self._atom(canonical(formula))
        if all(map(is_integer, formula.args)):
            a, b = map(self.encode, formula.args)
            self.preamble.append(f"(assert (or (= {a} {b}) (<= (+ {a} 1.0) {b}) (<= (+ {b} 1.0) {a})))")
        return self._applied(formula)

    def _number(self, term: Term) -> str:
        op, args = term.op, term.args
        if op in ("num", "origin"):
            return _literal(term if op == "num" else ZERO)
        if term in self.hidden or term.is_variable:
            return self._atom(term)
        if op in ("add", "sub", "neg", "ite") or (op == "mul" and self.engine != "linear"):
            return self._applied(term)
        if op in ("abs", "min", "max"):
            a, b = self.encode(args[0]), self.encode(-args[0] if op == "abs" else args[1])
            return f"(ite ({'<=' if op == 'min' else '>='} {a} {b}) {a} {b})"
        if self.engine == "linear":
            return self._linear(term)
        if op == "pow" and (k := literal_integer(args[1])) and abs(k) <= MAX_DEGREE:
            return f"(* 1.0{(' ' + self.encode(args[0] if k > 0 else ONE / args[0])) * abs(k)})"
        if op == "div" and args[0] != ONE:
            return f"(* {self.encode(args[0])} {self.encode(ONE / args[1])})"
        if (normal := canonical(term)) != term:
            return self.encode(normal)
        if op == "div":
            divisor, inverse = self.encode(args[1]), self._atom(term)
            self.preamble.append(f"(assert (or (= {divisor} 0.0) (= (* {divisor} {inverse}) 1.0)))")
        return self._atom(term)

    def _linear(self, term: Term) -> str:
        parts = []
        for coefficient, product in _summands(term):
            is_native = product.op in ("num", "abs", "min", "max", "ite")
            parts.append(f"(* {coefficient} {self.encode(product) if is_native else self._atom(product)})")
        return f"(+ 0.0 {' '.join(parts)})" if parts else "0.0"


@lru_cache(maxsize=1 << 12)
def _summands(term: Term) -> list[tuple[str, Term]]:
    return [(_literal(num(c)), monomial_term(m)) for m, c in polynomial(term).items()]


@lru_cache(maxsize=1 << 10)
def _literal(number: Term) -> str:
    value = number.value
    top, bottom = (f"{rational_text(n)}.0" for n in (abs(value.numerator), value.denominator))
    size = top if value.denominator == 1 else f"(/ {top} {bottom})"
    return f"(- {size})" if value < 0 else size


def _digest(query: Query) -> bytes:
    return sha256(f"{query.engine} {query.text}".encode()).digest()


def solve(
    query: Query, effort: int, seconds: float | None = None
) -> tuple[Literal["sat", "unsat", "unknown"], z3.Solver]:
    """Run z3 for at most `effort` of its own work units. A fresh context keeps the answer free of history."""
    context = z3.Context()
    solver = z3.Tactic("qfnra-nlsat", context).solver() if query.engine == "nlsat" else z3.SimpleSolver(ctx=context)
    solver.set("rlimit", _limit(effort))
    if seconds is not None:
        solver.set("timeout", max(1, int(1000 * seconds)))
    try:
        solver.from_string(query.text)
        answer = solver.check()
    except z3.Z3Exception:
        return "unknown", solver
    if answer == z3.unsat:
        _refuted[_digest(query)] = effort
        return "unsat", solver
    return "sat" if answer == z3.sat else "unknown", solver


def is_unsatisfiable(query: Query, effort: int) -> bool:
    """As `solve`, but faster: a lasting z3 gets the first try."""
    answer = ask_lasting(query, effort)
    return (answer if answer in ("sat", "unsat") else solve(query, effort)[0]) == "unsat"


def ask_lasting(query: Query, effort: int, milliseconds: int = 0) -> str:
    """Setting up a solver costs more than most queries do, so these share one, each in a scope of its own."""
    if _refuted.get(digest := _digest(query), effort + 1) <= effort:
        return "unsat"
    check = "(check-sat)"
    if query.engine == "nlsat":
        tactic = f"(try-for qfnra-nlsat {milliseconds})" if milliseconds else "qfnra-nlsat"
        check = f"(check-sat-using {tactic})"
    limit = "(set-option :reproducible-resource-limit {})"  # :rlimit would be set for the whole process
    script = f"(push){query.text}{limit.format(_limit(effort))}{check}{limit.format(0)}(pop)"
    # After anything but a clean answer the scope may not have been closed, so the context is not put back.
    context = _lasting.pop(is_linear := query.engine == "linear", None) or z3.Context()
    try:
        answer = str(z3.Z3_eval_smtlib2_string(context.ref(), script)).strip()
    except z3.Z3Exception:
        return "unknown"
    if answer in ("sat", "unsat"):
        _lasting[is_linear] = context
    if answer == "unsat":
        _refuted[digest] = effort
    return answer


def _limit(effort: int) -> int:
    return min(max(1, effort), _MAX_EFFORT)
