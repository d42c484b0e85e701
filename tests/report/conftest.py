"""A made-up result with something of everything, as it is when it passes and when it fails."""

from dataclasses import replace
from fractions import Fraction

import pytest

from checkers.language.parser import Scope, parse
from checkers.results import (
    ConstantResult,
    Curve,
    DefinitionResult,
    Failure,
    Figure,
    Formula,
    LinkResult,
    ProofResult,
    Slack,
    StepResult,
    Table,
)
from checkers.status import Status
from checkers.typesetting import latex

HOSTILE = "<script>document.title = 'run'</script> <img src=x> | *a* _b_ [c](d) `e` $f$ &amp; \x1b[2J\n# g"


def formula(text):
    return Formula(text, latex(parse(text, Scope())), frozenset(n for n in ("share", "q_star") if n in text))


def step(name, claim, status=Status.DISCHARGED, given=(), **fields):
    return StepResult(name, formula(claim), status, tuple(map(formula, given)), **fields)


@pytest.fixture
def passing():
    curve = Curve("log(x)", ((1.0, 0.0), (2.0, 0.69), (4.0, 1.39)))
    picture = Figure("Both sides", "x", "value", (curve,), (("tightest", 4.0, 1.39),), caption="A caption.")
    links = tuple(LinkResult(formula(t), Status.VERIFIED, "tangent") for t in ("0 <= log(x)", "log(x) <= share*x + 1"))
    fillers = [step(f"small-{i}", f"x^2 + {i} >= 0", section="Bounds", method="algebra") for i in range(12)]
    steps = (
        step("markov", "P(x >= t) <= E(x)/t", Status.CITED, ["t > 0"], title="Markov's inequality", source="A book"),
        step("audit", "n^2 >= n", Status.TESTED, refs=("(3)",), method="all n below 9", section="Bounds"),
        step(
            "tangent",
            "0 <= log(x) <= share*x + 1",
            Status.VERIFIED,
            ["x >= 1"],
            refs=("(1)",),
            section="Bounds",
            links=links,
            figure=picture,
            notes=("The draft omits the range.",),
            constants=("share",),
            obligations=("0a1b", "2c3d"),
            file="draft.py",
            line=7,
        ),
        *fillers,
        step("glue", "log(n) <= n", uses=("tangent", "small-0"), unneeded=("small-0",), section="Bounds"),
        step(
            "lemma2",
            "P(x >= n) <= 1/n",
            refs=("Lemma 2",),
            is_result=True,
            uses=("markov",),
            rests_on=("markov",),
            section="Results",
        ),
        step(
            "theorem1",
            "P(x >= share*min(L, gamma*p + L*sqrt(p/n))) >= 8*exp(-p/2)*floor(n/2) + sum(1/k^2, k, 1, oo) - q_star",
            given=["n >= 16", "0 <= gamma <= L"],
            integers=("n",),
            refs=("Theorem 1", "(3)"),
            title="The main bound",
            is_result=True,
            uses=("glue", "lemma2", "audit", "markov"),
            rests_on=("markov", "audit"),
            section="Results",
        ),
    )
    return ProofResult(
        "draft",
        "A draft",
        steps,
        source="Made up for tests",
        constants=(ConstantResult("share", Fraction(1, 4), Fraction(1, 4), "the slope"),),
        definitions=(DefinitionResult("q_star", formula("q_star == 2^(-n)"), refs=("(2)",), section="Bounds"),),
        sections=("Results", "Bounds"),
        labels=("(1)", "(2)", "(3)", "(4)", "Lemma 2", "Theorem 1", "Table 1"),
        conclusions=("theorem1",),
        tables=(Table("table1", "Some values", ({"n": 4, "ratio": "1.5"}, {"n": 8, "ratio": "1.25"}), ("Table 1",)),),
        figures=(picture,),
        slack={"share": Slack(Fraction(1, 7), None, "tangent", low_status=Status.REFUTED)},
    )


@pytest.fixture
def failing(passing):
    failure = Failure("log(x) <= share*x + 1", "The claim is false.", {"x": "21/2"}, ("2.35138", "1.1995"))
    changes = {
        "tangent": {"status": Status.REFUTED, "failure": failure},
        "glue": {"status": Status.GAP, "failure": Failure("log(n) <= n", "No way."), "blocked_by": ("tangent",)},
        "theorem1": {"blocked_by": ("tangent", "glue")},
    }
    return replace(
        passing,
        steps=tuple(replace(s, **changes.get(s.id, {})) for s in passing.steps),
        constants=(replace(passing.constants[0], value=Fraction(19, 1000)),),
    )


@pytest.fixture
def hostile(failing):
    """Markup, a control sequence and a line break in every text that an author supplies."""
    text = HOSTILE
    figure = Figure(text, text, text, (Curve(text, ((0.0, 0.0), (1.0, 1.0))),), ((text, 0.0, 0.0),), caption=text)
    shared = {"refs": (text,), "title": text, "section": text, "notes": (text,), "statement": Formula(text, "")}
    failure = Failure(text, text, {text: text}, (text, text))
    bad = replace(failing.steps[2], id=text, failure=failure, method=text, file=text, figure=figure, **shared)
    fact = replace(failing.steps[0], title=text, source=text, warnings=(text,))
    return replace(
        failing,
        title=text,
        source=text,
        steps=(fact, bad, *failing.steps[1:]),
        definitions=(replace(failing.definitions[0], id=text, description=text, **shared),),
        constants=(replace(failing.constants[0], role=text),),
        labels=(*failing.labels, text),
        tables=(Table(text, text, ({text: text},), caption=text),),
        figures=(figure,),
    )
