"""Evidence may hold terms that no claim could: a hidden constant, or oo in place of a number."""

import pytest

from checkers import InputError, Proof, Status
from checkers.kernel.certificate import Certificate, Lemma
from checkers.kernel.derivation import Line, Outline, derive
from checkers.kernel.lemmas import instance
from checkers.kernel.models import Model
from checkers.kernel.orders import HIDDEN
from checkers.kernel.verdict import CONSTANT, Evidence, Shows, conclude, judge
from checkers.language.terms import INFINITY, le, num, var
from tests.kernel.written import read, step, z3


def derived(claim, *lines):
    proof = Proof("Forged")
    proof.variables("x, a: real")
    proof.step("claim", claim)
    return derive(proof.names.statements["claim"], Outline(lines), {})


def test_the_lines_of_an_outline_cannot_each_choose_the_hidden_constant():
    derivation = derived("0 == 1", *(Line(Lemma("restated", (f,))) for f in (le(HIDDEN, 1), le(2, HIDDEN))))
    chosen = [Evidence(Shows.PROOF, z3(), route=(Certificate(CONSTANT, (num(c),)),)) for c in (1, 2)]
    evidence = [*chosen, Evidence(Shows.PROOF, step("recall", data=(0, 1), then=[z3()]))]
    assert conclude(derivation, list(map(judge, derivation.obligations, evidence))).status == Status.UNKNOWN


def test_a_supremum_is_not_above_its_body_at_infinity():
    with pytest.raises(InputError, match="no value"):
        instance(Lemma("sup_member", (read("sup(ite(tends(y, y, x), 1, 0), x, -oo, oo)"), INFINITY)))


def test_infinity_refutes_no_claim_about_a_number():
    [link], proof, a = derived("not tends(x, x, a)").obligations, z3("tends_variable"), var("a")
    point = Evidence(Shows.COUNTEREXAMPLE, proof, {a: INFINITY})
    model = Evidence(Shows.MODEL, proof, model=Model(values={a: (INFINITY,)}))
    assert {judge(link, evidence).status for evidence in (point, model)} == {Status.UNKNOWN}


@pytest.mark.parametrize("binder", ["sum", "prod", "maxof"])
def test_only_what_is_endless_converges(binder):
    """At y == 0 this is the normal form of converges(z), and series of one value need not converge alike."""
    with pytest.raises(InputError, match="can converge"):
        read(f"converges({binder}(z^(k*y + 1), k, 1, 1))")
