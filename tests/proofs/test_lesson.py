from fractions import Fraction
from pathlib import Path

import pytest

from checkers import Status, check
from checkers.runner.loading import load
from proofsteps import stability_lesson
from proofsteps.stability_lesson import proof
from proofsteps.stability_lesson.lesson import rounds_to


@pytest.fixture(scope="module")
def result():
    return check(proof, jobs=1)


def test_every_step_holds_and_none_is_only_tested(result):
    assert [step.id for step in result.steps if not step.established or step.status == Status.TESTED] == []
    assert {ref for step in result.steps if step.status.proved for ref in step.refs} == set(proof.labels)


def test_the_general_bounds_rest_on_textbook_facts_alone(result):
    assert result.step("expected-gap").rests_on == ()
    assert set(result.step("high-probability").rests_on) == {"mcdiarmid"}
    assert not [step.id for step in result.steps if step.assumes]
    assert result.step("sensitivity").rests_on == ()
    assert all(step.names is not proof.names for step in proof.steps.values() if step.kind == "cited")


@pytest.mark.parametrize(
    ("id", "figure"),
    [
        ("example-risks", "101/400"),
        ("example-risks", "99/400"),
        ("example-risks", "1/200"),
        ("example-replacement", "101/10000"),
        ("example-replacement", "1/50"),
        ("example-replacement", "199/10000"),
        ("exercise-numbers", "3/2500"),
        ("exercise-decimals", "0.0465427307225"),
        ("lab-variances", "1/80"),
        ("lab-bound", "0.106168507572"),
        ("distance-at-the-middle", "0.088098526"),
        ("absolute-gap-exceeds-beta", "0.00545712745307"),
    ],
)
def test_independently_computed_figures_stand_in_proved_steps(result, id, figure):
    def numbers(term):
        return [term.value] if term.op == "num" else [x for arg in term.args for x in numbers(arg)]

    assert result.step(id).status.proved
    assert Fraction(figure) in numbers(proof.steps[id].claim)


def test_rounding_allows_half_a_unit():
    assert rounds_to("x", "0.0465") == "abs(x - 0.0465) <= 5e-5"


@pytest.mark.parametrize(
    ("id", "right", "wrong"),
    [
        ("expected-gap", '"abs(E(g)) <= beta"', '"E(abs(g)) <= beta"'),
        ("ghost", '"loss(replaced(A, j), Z(j))"', '"loss(A, Z(j))"'),
        ("sensitivity", '"2*beta + 1/n"', '"beta + 1/n"'),
        ("high-probability", 'W="replaced(g, i)"', 'W="g"'),
        ("deletion-to-replacement", 'z)) <= 2*beta"', 'z)) <= beta"'),
        ("mean-stability", 'guess)) <= 2/n"', 'guess)) <= 1/n"'),
        ("exercise-decimals", "0.0465427307225", "0.0465427307226"),
    ],
)
def test_a_slip_is_caught(tmp_path, id, right, wrong):
    copy = tmp_path / "slipped"
    copy.mkdir()
    sources = {p.name: p.read_text(encoding="utf-8") for p in Path(stability_lesson.__file__).parent.glob("*.py")}
    assert any(right in text for text in sources.values())
    for name, text in sources.items():
        changed = text.replace("proofsteps.stability_lesson", "slipped").replace(right, wrong)
        (copy / name).write_text(changed, encoding="utf-8")
    assert check(load(str(copy)).proof, only=id, jobs=1).step(id).status in (Status.GAP, Status.REFUTED)
