from dataclasses import replace

import pytest

from formats.progress import silent
from viewer.model.history import History
from viewer.model.session import Opened, Session


class HeldRunner:
    """Runs its job only when told to."""

    def __init__(self):
        self.pending, self.runs = None, 0

    def submit(self, job, done):
        self.pending = job, done

    def cancel(self):
        self.pending = None

    def finish(self):
        while self.pending:
            (job, done), self.pending = self.pending, None
            self.runs += 1
            done(job(silent))


@pytest.fixture(scope="module")
def opened(kept_consultation):
    return Opened.of(kept_consultation)


@pytest.fixture
def quick():
    return HeldRunner()


@pytest.fixture
def session(opened, quick):
    return Session(opened, quick, HeldRunner())


def test_200_quick_changes_end_on_the_last_plans_result(session, quick):
    plans = [replace(session.plan, from_nipple_mm=20 + step / 10) for step in range(200)]
    for plan in plans:
        session.set_plan(plan)
        assert session.fresh is None
    quick.finish()
    assert session.fresh.outcome.plan == plans[-1]
    assert quick.runs == 2


def test_a_refusal_of_an_earlier_plan_is_dropped(session, quick):
    fitting = replace(session.plan, from_nipple_mm=30.0)
    session.set_plan(replace(session.plan, from_nipple_mm=300.0))
    session.set_plan(fitting)
    quick.finish()
    assert (session.problem, session.fresh.outcome.plan) == ("", fitting)


def test_a_save_holds_the_plan_whose_prediction_was_still_to_come(session):
    session.set_plan(replace(session.plan, clock_hour=5.0))
    assert session.consultation().current.plan.clock_hour == 5


def test_another_model_makes_the_result_stale(session, quick):
    session.use_model("paper")
    assert session.fresh is None
    quick.finish()
    assert session.fresh.outcome.predicted_by in ("paper", "simulator")


def test_undoing_every_change_leaves_nothing_unsaved(session):
    session.set_plan(replace(session.plan, months=3.0))
    assert session.unsaved
    session.undo()
    assert not session.unsaved and session.fresh


def test_one_gesture_is_one_step_of_undo():
    history = History(0)
    for state, gesture in ((5, "typing"), (50, "typing"), (7, "")):
        history.record(state, gesture)
    assert history.past == [0, 50]
    history.undo()
    history.record(8)
    assert (history.past, history.future) == ([0, 50], [])


def test_a_newer_plan_cancels_a_slow_operation(session, quick):
    plan = replace(session.plan, from_nipple_mm=30.0)
    session.set_plan(plan.with_operation("reduction"))
    assert session.shown is None
    session.set_plan(plan)
    quick.finish()
    assert (quick.runs, session.fresh.outcome.plan) == (1, plan)
