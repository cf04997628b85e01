"""What a resumed run knows about each target from the runs before it."""

from katanapy.engine.run import Run
from katanapy.engine.target import StopReason, Target

_NOTE = "progress"
_FINAL = (StopReason.EMPTY_QUEUE, StopReason.UNREACHABLE)


def note_progress(run: Run, target: Target, *, summary_is_current: bool) -> None:
    outcome = target.outcome if summary_is_current else None
    hosts = sorted(target.hosts_without_credentials)
    run.frontier.remember(target.name, _NOTE, (outcome, target.crawling_time, hosts))


def restore_progress(run: Run) -> None:
    """A target that had finished gets its outcome back, and so is not visited again."""
    for target in run.targets.values():
        if note := run.frontier.recall(target.name).get(_NOTE):
            outcome, target.elapsed_in_earlier_runs, hosts = note
            target.hosts_without_credentials.update(hosts)
            if outcome in _FINAL and not run.frontier.open_count(target.name):
                target.outcome = StopReason(outcome)


def noted_outcome(run: Run, target: Target) -> StopReason:
    outcome, *_ = run.frontier.recall(target.name).get(_NOTE, [None])
    return StopReason(outcome or StopReason.EMPTY_QUEUE)
