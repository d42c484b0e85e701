"""True statements about each function, for certificates to instantiate.

A statement is written in the claim language after its name and parameters. The parameters i, j, k, m and n are
integers: an instance is conditional on its terms for them being integers. `BUILT` holds the statements whose form
depends on their arguments.
"""

from collections.abc import Callable
from functools import cache, lru_cache

from checkers.kernel import sums
from checkers.kernel.certificate import Lemma, Rejected, is_core, require
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import integral, literal_integer, lower
from checkers.language.parser import Scope, parse_claim
from checkers.language.terms import BINDERS, Term, conj, eq, implies, le, substitute, var

STATEMENTS = {
    "assumed a b": "a == b implies a == b",
    "integer_gap n": "n <= 0 or n >= 1",
    "integer_sum m n": "floor(m + n) == m + n and floor(m*n) == m*n",
    "floor_bounds a": "floor(a) <= a < floor(a) + 1",
    "floor_value a n": "n <= a < n + 1 implies floor(a) == n",
    "abs_positive a": "a >= 0 implies abs(a) == a",
    "abs_negative a": "a <= 0 implies abs(a) == -a",
    "min_first a b": "a <= b implies min(a, b) == a",
    "min_second a b": "b <= a implies min(a, b) == b",
    "max_first a b": "b <= a implies max(a, b) == a",
    "max_second a b": "a <= b implies max(a, b) == b",
    "product_sign a b": "(a >= 0 and b >= 0 implies a*b >= 0) and (a > 0 and b > 0 implies a*b > 0)",
    "square_sign a": "a^2 >= 0 and (a != 0 implies a^2 > 0)",
    "exp_positive a": "exp(a) > 0",
    "exp_zero": "exp(0) == 1",
    "exp_add a b": "exp(a + b) == exp(a)*exp(b)",
    "exp_times a n": "exp(n*a) == exp(a)^n",
    "exp_log a": "a > 0 implies exp(log(a)) == a",
    "exp_order a b": "(a < b implies exp(a) < exp(b)) and (b <= a implies exp(b) <= exp(a))",
    "exp_tangent a b": "a != b implies exp(a) > exp(b)*(1 + a - b)",
    "log_one": "log(1) == 0",
    "log_exp a": "log(exp(a)) == a",
    "log_mul a b": "a > 0 and b > 0 implies log(a*b) == log(a) + log(b)",
    "log_pow a b": "a > 0 implies log(a^b) == b*log(a)",
    "log_order a b": "(0 < a < b implies log(a) < log(b)) and (0 < b <= a implies log(b) <= log(a))",
    "log_tangent a b": "a > 0 and b > 0 and a != b implies b*(log(a) - log(b)) < a - b",
    "pow_exp a b": "a > 0 implies a^b == exp(b*log(a))",
    "exp_pow a b": "a > 0 implies exp(b*log(a)) == a^b",
    "pow_sign a b": "(a > 0 implies a^b > 0) and (a == 0 and b > 0 implies a^b == 0) and (b == 0 implies a^b == 1)",
    "pow_beside_one a b": "b >= 0 implies (0 <= a <= 1 implies a^b <= 1) and (a >= 1 implies a^b >= 1)",
    "pow_equal a b c": "b == c implies a^b == a^c",
    "pow_next a n": "n >= 0 or a != 0 implies a^(n + 1) == a*a^n",
    "pow_order a b c": "0 <= a < b and c > 0 implies a^c < b^c",
    "pow_exponent_order a b c": "b <= c implies (a >= 1 implies a^b <= a^c) and (0 < a <= 1 implies a^c <= a^b)",
    "pow_times a b n": "a > 0 implies a^(n*b) == (a^b)^n",
    "root_times a b n": "a >= 0 and b > 0 and n >= 1 implies a^(n*b) == (a^b)^n",
    "pow_mul a b c": "a >= 0 and b >= 0 and c > 0 implies (a*b)^c == a^c*b^c",
    "pow_pow a b c": "a >= 0 and b > 0 and c > 0 implies (a^b)^c == a^(b*c)",
    "pow_integer m n": "n >= 0 implies floor(m^n) == m^n",
    "root_sign a b": "a >= 0 and b > 0 implies a^b >= 0",
    "root_subadditive a b c": "a >= 0 and b >= 0 and 0 < c <= 1 implies (a + b)^c <= a^c + b^c",
    "root_power a n": "a >= 0 and n >= 1 implies (a^(1/n))^n == a",
    "circle a": "sin(a)^2 == 1 - cos(a)^2",
    "wave_bounds a": "-1 <= sin(a) <= 1 and -1 <= cos(a) <= 1",
    "sin_sign a": "(0 < a < pi implies sin(a) > 0) and (0 <= a <= pi implies sin(a) >= 0)",
    "cos_sign a": "(-pi/2 < a < pi/2 implies cos(a) > 0) and (-pi/2 <= a <= pi/2 implies cos(a) >= 0)",
    "sin_slope a b": "abs(sin(a) - sin(b)) <= abs(a - b)",
    "cos_slope a b": "abs(cos(a) - cos(b)) <= abs(a - b)",
    "sin_add a b": "sin(a + b) == sin(a)*cos(b) + cos(a)*sin(b)",
    "cos_add a b": "cos(a + b) == cos(a)*cos(b) - sin(a)*sin(b)",
    "sin_negated a": "sin(-a) == -sin(a)",
    "cos_negated a": "cos(-a) == cos(a)",
    "sin_turns n": "sin(n*pi) == 0",
    "cos_turns n": "cos(n*pi) == (-1)^n",
    "sin_quarter": "sin(pi/2) == 1",
    "cos_quarter": "cos(pi/2) == 0",
    "atan_zero": "atan(0) == 0",
    "atan_one": "atan(1) == pi/4",
    "atan_negated a": "atan(-a) == -atan(a)",
    "atan_inverse a": "a > 0 implies atan(1/a) == pi/2 - atan(a)",
    "atan_bounds a": "-pi/2 < atan(a) < pi/2",
    "atan_slope a b": "(a < b implies 0 < atan(b) - atan(a) < b - a) and (a == b implies atan(a) == atan(b))",
    **sums.STATEMENTS,
}


def _congruent(a: Term, b: Term) -> Term:
    """One operation gives equal values on equal arguments. Binders must share their body."""
    require(a.op == b.op and a.args and not any(t.is_formula for t in a.args), "not the same operation")
    shared = 2 if a.op in BINDERS else 0
    require(a.args[:shared] == b.args[:shared], "not the same body")
    return implies(conj(*map(eq, a.args[shared:], b.args[shared:])), eq(a, b))


def _enclosure(term: Term, low: Term, high: Term) -> Term:
    """Bounds on a term without variables, checked by evaluation."""
    formula = conj(le(low, term), le(term, high))
    require(truth_at(formula, {})[0], f"cannot confirm {formula}")
    return formula


def _exact(term: Term, value: Term) -> Term:
    """The exact value of a term without variables, such as binomial(6, 3) or 8^(1/3)."""
    require(truth_at(eq(term, value), {}) == (True, False), f"cannot confirm that {term} is {value}")
    return eq(term, value)


BUILT: dict[str, Callable[..., Term]] = {
    "congruent": _congruent,
    "enclosure": _enclosure,
    "exact": _exact,
    **sums.BUILT,
}
NUMERIC = frozenset({"enclosure"})

_HEADS = {head.split()[0]: head for head in STATEMENTS}


@cache
def schema(name: str) -> tuple[list[Term], Term]:
    """A statement's parameters and formula."""
    head = _HEADS[name]
    parameters = {p: var(p, "int" if p in "ijkmn" else "real") for p in head.split()[1:]}
    # Left as written: lowering would use the integer parameters' sort before their terms are known.
    return list(parameters.values()), parse_claim(STATEMENTS[head], Scope(parameters, is_open=False))


@lru_cache(maxsize=1 << 14)
def instance(lemma: Lemma) -> Term:
    """A formula that is true for all values of its variables."""
    require(all(is_core(t) and not t.is_formula for t in lemma.terms), "a lemma's argument is malformed")
    terms = [lower(t) for t in lemma.terms]
    if lemma.name in BUILT:
        return lower(BUILT[lemma.name](*terms))
    if lemma.name not in _HEADS:
        raise Rejected(f"no lemma is called {lemma.name}")
    parameters, formula = schema(lemma.name)
    values = dict(zip(parameters, terms, strict=True))
    guards = [integral(t) for p, t in values.items() if p.op == "int" and literal_integer(t) is None]
    return implies(conj(*guards), lower(substitute(formula, values)))
