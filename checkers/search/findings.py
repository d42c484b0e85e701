"""What a proof found that its claim left open: a hidden constant, a threshold, a closed form."""

from collections.abc import Iterator

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate
from checkers.kernel.orders import GIVEN
from checkers.kernel.verdict import CONSTANT, Evidence
from checkers.language.terms import Term, call, substitute, subterms, var
from checkers.search.atoms import replaced

_SENTENCES = {
    "antiderivative": "Integrate by the antiderivative {1}.",
    "Gamma_integral": "Use Euler's integral for Gamma.",
    "beta_integral": "Use the beta integral.",
    "quadrature": "Enclose {0} between {1} and {2}.",
    "integral_sign": "Compare the integrands at each point.",
    "integral_substitution": "Change the variable to {2}.",
    "sup_bound": "Bound the body of the supremum by {1}.",
    "sup_member": "Take the body of the supremum at {1}.",
    "lhopital": "Use l'Hôpital's rule.",
    "tends_continuous": "Pass to the limit.",
    "diff_formula": "Differentiate.",
    "Gamma_convex": "Use that the logarithm of Gamma is convex.",
    "lambert_w_inverse": "Apply w*exp(w), which lambert_w undoes, to both sides.",
    **{
        f"{kind}_{side}_integral": "Compare each term with the integral over an interval of length 1."
        for kind in ("sum", "series")
        for side in ("below", "above")
    },
}


def calculus_moves(certificate: Certificate) -> list[str]:
    used = (lemma for step in certificate.walk() for lemma in step.lemmas if lemma.name in _SENTENCES)
    bodies = ((name, [t.args[0] if t.op == "lambda" else t for t in terms]) for name, terms in used)
    return list(dict.fromkeys(_SENTENCES[name].format(*terms) for name, terms in bodies))


def findings(claim: Term, evidence: Evidence) -> Iterator[str]:
    """Phrases for a step's method."""
    for value in (step.terms[0] for step in evidence.route if step.rule == CONSTANT):
        inherited = [t for t in subterms(value) if t.op == "hidden_constant"]
        names = {t: var(f"C{i}") for i, t in enumerate(inherited, 1)}
        shown = substitute(replaced(value, names), {GIVEN: var("K")})
        legend = ["K is the constant given"] * (var("K") in shown.free)
        legend += [f"{' and '.join(map(str, names.values()))} hidden by the premises"] * bool(names)
        yield f"hidden constant {shown}" + f" ({'; '.join(legend)})" * bool(legend)
    if claim.op == "eventually":
        lemmas = (lemma for step in evidence.certificate.walk() for lemma in step.lemmas)
        starts = (terms for name, terms in lemmas if name == "eventually_from")
        own = [start for body, start in starts if canonical(call("eventually", *body.args)) == canonical(claim)]
        yield f"holds for {claim.args[1]} > {own[0]}" if own else "by a limit (no threshold was computed)"
