"""A function is added by one entry in the table of operators, and an entry that is not complete is refused."""

import subprocess
import sys

import pytest

from checkers.language.operators import OPERATORS, function

# In a process of its own, since the table is shared.
NEW_FUNCTION = r"""
from flint import arb
from checkers.kernel.intervals import increasing, span
from checkers.language.operators import Derivative, function

function(
    "logistic",
    1,
    latex=r"\sigma",
    domain="",
    enclosure=lambda x: increasing(lambda a: 1 / (1 + (-a).exp()), span(x), arb(0), arb(1)),
    derivative=Derivative("logistic(a)*(1 - logistic(a))*da", "", None),
    axioms={"logistic_bounds a": "0 < logistic(a) < 1"},
)

from checkers.kernel.certificate import Goal
from checkers.kernel.obligations import Kind, Obligation
from checkers.typesetting import latex
from checkers.language.parser import parse
from checkers.search.decide import decide

print(latex(parse("logistic(x) < 1")))
for claim in ("logistic(x) < 1", "logistic(x) <= 1/2", "erf(x) < 1", "erf(x) <= 1/2"):
    goal = Goal.of((), parse(claim))
    print(decide(Obligation(Kind.LINK, goal, goal), 120).status.value)
"""


def test_a_new_function_parses_typesets_proves_and_refutes():
    run = subprocess.run([sys.executable, "-c", NEW_FUNCTION], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [r"\sigma(x) < 1", *["discharged", "refuted"] * 2]


ENTRY = {"latex": "f", "domain": "", "enclosure": abs, "derivative": None, "axioms": {}}


@pytest.mark.parametrize("missing", ENTRY)
def test_an_entry_that_lacks_a_field_is_refused(missing):
    with pytest.raises(TypeError, match=missing):
        function("unfinished", 1, **{name: value for name, value in ENTRY.items() if name != missing})
    assert "unfinished" not in OPERATORS
