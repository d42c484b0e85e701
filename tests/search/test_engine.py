"""The engine's order of search, with tactics made for the purpose."""

from checkers.kernel.certificate import Certificate
from checkers.kernel.rules import check
from checkers.search import context as contexts
from checkers.search import schedule
from checkers.search.budget import Budget
from checkers.search.engine import Engine
from checkers.search.plans import MAIN, Apply, by, have, linear, nested_at_most
from tests.search.claims import AMPLE, goal

TASK = goal("x >= 2; 3*x >= 5")


def proof(*tactics, task=TASK, **options):
    return Engine(tactics, Budget.of(AMPLE, 500)).prove(task, **options)


def test_later_plans_are_not_worked_out():
    def tactic(goal, context):
        yield linear()
        raise AssertionError

    assert check(TASK, proof(tactic)).rules == {"smt"}


def test_a_plan_that_the_kernel_rejects_or_that_is_hopeless_costs_no_allowance():
    def tactic(goal, context):
        yield Apply("induction", (goal.claim,), (MAIN,))
        yield by(lambda goal, context: ())
        yield linear()

    assert isinstance(proof(tactic, most=0), Certificate)


def test_a_pause_waits_for_a_wider_search():
    def tactic(goal, context):
        yield from (None, linear())

    assert proof(tactic, most=0) is None
    assert proof(tactic, most=1) is not None


def test_a_main_goal_that_looks_false_is_not_tried():
    seen = []

    def tactic(task, context):
        seen.append(task.claim)
        yield have(goal("x >= 3").claim, MAIN, linear())

    assert proof(tactic) is None
    assert seen == [TASK.claim]


def test_a_tactic_nests_no_deeper_than_it_may():
    seen = []

    def tactic(task, context):
        seen.append(task.claim)
        yield have(task.claim.with_args([task.claim.args[0] - 1, task.claim.args[1]]), MAIN, linear())

    assert proof(nested_at_most(3, tactic)) is None
    assert len(seen) == 3


def test_a_goal_beyond_arithmetic_is_left_to_other_tactics_and_never_sampled(monkeypatch):
    monkeypatch.setattr(contexts, "sample", None)
    task = goal("n >= 1; forall(k >= 1, k, 1, n)")
    seen = []
    assert proof(schedule.propose, lambda goal, context: seen.append(goal) or (), task=task) is None
    assert seen == [task]
