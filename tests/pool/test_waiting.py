"""The order in which lanes take work, on a clock that the test holds."""

from pathlib import Path

from vsr_shootout.pool.task import Batch, Environment, Stage, Task
from vsr_shootout.pool.waiting import BATCH_PAUSE, SWITCH_PAUSE, LaneState, TaskQueue

FIRST, SECOND, SCORING = (Environment(name, "python") for name in ("first", "second", "score"))


def task(stage, environment=None, batch=None):
    return Task("f", {}, Path("log"), stage, environment, batch)


def cell(clip, method="m", metric="psnr"):
    return task(Stage.SCORE, SCORING, Batch(clip, {}, share=method, suspect=metric))


def queue_of(lane_count, tasks):
    lanes = [LaneState() for _ in range(lane_count)]
    queue = TaskQueue(lanes)
    for waiting in tasks:
        queue.add(waiting, now=0)
    return queue, lanes


def test_a_clips_cells_go_as_one_batch_once_they_have_stopped_arriving():
    cells = [cell("a"), cell("b"), cell("a", metric="ssim")]
    queue, (lane,) = queue_of(1, cells)
    assert queue.take(lane, now=0) == BATCH_PAUSE
    assert queue.take(lane, now=BATCH_PAUSE) == [cells[0], cells[2]]


def test_the_last_clip_is_shared_out_by_method():
    queue, lanes = queue_of(2, [cell("a", method, metric) for method in "wxyz" for metric in ("psnr", "ssim")])
    shares = [[waiting.batch.share for waiting in queue.take(lane, now=1)] for lane in lanes]
    assert shares == [list("wwyy"), list("xxzz")]


def test_no_gpu_work_starts_until_weights_and_inputs_are_ready():
    restore, weights = task(Stage.RESTORE, FIRST), task(Stage.SETUP)
    queue, lanes = queue_of(2, [restore, weights])
    assert queue.take(lanes[0], now=0) == [weights]
    assert queue.take(lanes[1], now=99) == float("inf")
    lanes[0].stage = None
    assert queue.take(lanes[1], now=99) == [restore]


def test_lanes_spread_over_the_models_and_keep_them():
    queue, lanes = queue_of(2, [task(Stage.RESTORE, environment) for environment in [FIRST] * 4 + [SECOND] * 3])
    taken = [queue.take(lane, now=9)[0].environment for lane in lanes * 3]
    assert taken == [FIRST, SECOND] * 3


def test_a_lane_waits_before_unloading_and_leaves_late_work_to_a_lane_that_has_the_model():
    queue, lanes = queue_of(2, [task(Stage.RESTORE, FIRST), task(Stage.RESTORE, FIRST), cell("a")])
    for lane in lanes:
        queue.take(lane, now=0)
    assert queue.take(lanes[0], now=BATCH_PAUSE) == SWITCH_PAUSE
    assert queue.take(lanes[0], now=SWITCH_PAUSE)[0].environment == SCORING

    queue.add(task(Stage.RESTORE, FIRST), now=5)
    assert queue.take(lanes[0], now=9) == float("inf")
    assert queue.take(lanes[1], now=9)[0].environment == FIRST
