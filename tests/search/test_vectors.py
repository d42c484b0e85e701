"""Vectors and function classes: each kind of proof, a false neighbour of it, and what a user can get wrong."""

import json

import pytest

from checkers import InputError, Proof, Status, check, prove
from checkers.cli.main import main
from checkers.encoding import certificate_data, read_certificate
from checkers.kernel.certificate import Goal, Lemma, Rejected
from checkers.kernel.lemmas import instance
from checkers.kernel.rules import check as check_certificate
from checkers.language.parser import Scope, declare, parse
from checkers.language.terms import Symbol
from checkers.search.budget import Budget
from checkers.search.theories import descent
from checkers.typesetting import latex

SORTS = {
    **dict.fromkeys("uvwxy", "vector"),
    **dict.fromkeys("fg", "vector -> real"),
    **{"h": "real -> real", "l": "vector, real -> real", "z": "int -> real", "p": "int -> vector"},
    **{"C": "set", "n": "int"},
}
DECLARED = declare(SORTS)
SCOPE = Scope(*({k: v for k, v in DECLARED.items() if isinstance(v, Symbol) == kind} for kind in (False, True)))


def proof_of(text, units):
    """The text is the hypotheses and the claim. The certificate is checked as it would be from a stored report."""
    *given, claim = (parse(part, SCOPE) for part in text.split(";"))
    goal = Goal.of(given, claim)
    if found := descent.prove(goal, Budget.of(600, units)):
        check_certificate(goal, read_certificate(json.loads(json.dumps(certificate_data(found))), SCOPE.symbols))
    return found


@pytest.mark.parametrize(
    "text",
    [
        "s > 0; 2*inner(x, y) <= s*norm(x)^2 + norm(y)^2/s",
        "norm(x - w) <= norm(x - y) + norm(y - u) + norm(u - w)",
        "norm(x) <= a; norm(y) <= b; inner(x, y) <= a*b",
        "norm(u) == 1; norm(v) == 1; inner(u, v) == 0; inner(x, u)^2 + inner(x, v)^2 <= norm(x)^2",
        "norm(x - y) <= 0; f(x) == f(y)",
        "p(n + 1) == p(n) - s*u; norm(p(n + 1))^2 == norm(p(n))^2 - 2*s*inner(u, p(n)) + s^2*norm(u)^2",
        "closed_convex(C); C(y); norm(proj(C, x) - y) <= norm(x - y)",
        "r >= 0; closed_convex(norm(w) <= r, w) and norm(proj(norm(w) <= r, w, x)) <= r",
        "0 < m <= L; strongly_convex(f, m); smooth(f, L); minimiser(f, y); "
        "norm(x - grad(f, x)/L - y) <= (1 - m/L)*norm(x - y)",
        "L > 0; smooth(f, L); forall(f(y) <= f(w), w); norm(grad(f, x))^2 <= 2*L*(f(x) - f(y))",
        "G >= 0; lipschitz(f, G); differentiable(f); norm(x - grad(f, x) - y) <= norm(x - y) + G",
        "strongly_convex(f, m); minimiser(f, y); f(x) - f(y) >= m/2*norm(x - y)^2",
        "forall(convex(l(w, s), w) and lipschitz(l(w, s), w, G), s); norm(subgrad(l(w, z(n)), w, x))^2 <= G^2",
        "closed_convex(C); C(x); C(y); differentiable(f); forall(C(w) implies f(x) <= f(w), w); "
        "inner(grad(f, x), y - x) >= 0",
        "convex(f); forall(z(i) > 0, i, 1, n); H == sum(z(i), i, 1, n); H > 0; "
        "H*f(sum(z(i)*p(i), i, 1, n)/H) <= sum(z(i)*f(p(i)), i, 1, n)",
        "convex(h); 0 <= a <= b; h(a) + h(b) <= h(0) + h(a + b)",
        "n >= 1; forall(convex(l(w, s), w), s); strongly_convex(sum(l(w, z(i)), i, 1, n)/n + c*norm(w)^2, w, 2*c)",
        "smooth(f, a); smooth(g, b); smooth(f(w) - 2*g(w), w, a + 2*b)",
        "convex(f); concave(g); convex(max(f(w), -g(w)), w)",
        "smooth(log(1 + exp(inner(u, w))), w, norm(u)^2/4)",
        "differentiable(f); grad(f(2*w) + inner(u, w)^2, w, x) == 2*grad(f, 2*x) + 2*inner(u, x)*u",
    ],
)
def test_a_true_claim_has_a_certificate(text):
    assert proof_of(text, 6000)


@pytest.mark.parametrize(
    "text",
    [
        "s > 0; 2.000000001*inner(x, y) <= s*norm(x)^2 + norm(y)^2/s",
        "smooth(f, L); f(y) >= f(x) + inner(grad(f, x), y - x)",
        "convex(f); convex(c*f(w), w)",
        "convex(f); f(y) >= f(x) + inner(grad(f, x), y - x)",
        "C(y); norm(proj(C, x) - y) <= norm(x - y)",
        "lipschitz(f, G); G >= 0",
        "strongly_convex(f, m); smooth(f, L); m <= L",
    ],
)
def test_no_certificate_is_found_without_a_needed_hypothesis(text):
    assert not proof_of(text, 150)


def test_a_formula_has_a_derivative_only_if_it_is_smooth_everywhere():
    fact = instance(Lemma("gradient_elementary", (parse("grad(abs(s), s, 1)"),)))
    assert str(fact.args[0]) == "forall(not s == 0, s)"
    for body in ("floor(s)", "h(s)"):
        with pytest.raises(Rejected):
            instance(Lemma("gradient_elementary", (parse(f"grad({body}, s, 1)", SCOPE),)))


def test_writing_grad_is_a_hypothesis_that_each_instance_must_meet():
    proof = Proof("Tangents")
    proof.variables(f="real -> real", x="real", y="real")
    tangent = proof.step("tangent", "f(y) >= f(x) + grad(f, x)*(y - x)", given=["convex(f)"])
    hidden = proof.step("hidden", "differentiable(f) or grad(f, x) > 0")
    proof.step("square", "y^2 >= x^2 + grad(x^2, x, x)*(y - x)", using=[tangent.at(f="x^2")])
    proof.step("corner", "differentiable(abs(x), x) or 0 > 0", using=[hidden.at(f="abs(x)")])
    proof.step("formula", "grad(abs(x), x, 0) == grad(abs(x), x, 0)")
    proof.step("unsaid", "differentiable(f)")
    passing = {step.id: step.assumes for step in check(proof, jobs=1, timeout=60).steps if step.status.passes}
    assert passing == {"tangent": ("f is differentiable",), "hidden": ("f is differentiable",), "square": ()}


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("x + 1 == y", "not (vector, number)"),
        ("grad(z, 1) > 0", "takes (vector -> real, vector) or (real -> real, number), not (int -> real, number)"),
        ("smooth(f)", "not (vector -> real)"),
        ("increasing(f)", "takes (real -> real), not (vector -> real)"),
        ("f(x, y) > 0", "'f' takes 1 argument(s), not 2"),
        ("norm(q) >= 0", "'q' is not declared, so it is real"),
    ],
)
def test_a_wrong_sort_is_bad_input_with_a_caret(capsys, claim, message):
    declared = [word for name, sort in SORTS.items() for word in ("--var", f"{name}: {sort}")]
    assert main(["prove", claim, *declared]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert error.rstrip().endswith("^")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--var", "x"], "some names and one sort"),
        (["--var", "x: vectr"], "Did you mean 'vector'?"),
        (["--var", "x: vector", "--int", "x"], "both 'int' and 'vector'"),
    ],
)
def test_a_wrong_declaration_is_bad_input(capsys, words, message):
    assert main(["prove", "x == x", *words]) == 2
    assert message in capsys.readouterr().err


def test_prove_takes_sorts():
    sorts = {"x": "vector", "y": "vector"}
    assert prove("inner(x, y) <= norm(x)*norm(y)", variables=sorts, timeout=60).status == Status.DISCHARGED
    assert prove("inner(x, y)^2 == norm(x)^2*norm(y)^2", variables=sorts, timeout=60).status == Status.REFUTED
    with pytest.raises(InputError, match="table of names"):
        prove("x == x", variables=["x"])


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("grad(f, x)", r"\nabla f(x)"),
        ("subgradient(f, x, u)", r"u \in \partial f(x)"),
        ("proj(C, x)", r"\Pi_{C}(x)"),
        ("smooth(l(w, s), w, L)", r"(w \mapsto l(w, s))\text{ is }L\text{-smooth}"),
    ],
)
def test_a_form_is_typeset_and_read_back(text, typeset):
    term = parse(text, SCOPE)
    assert (latex(term), str(term)) == (typeset, text)
