"""A methods paragraph, ready to paste into a paper."""

from importlib.metadata import version

from ..base.wording import counted, listing, percent
from ..engine.pipeline import Outcome
from ..engine.stage import Stage
from ..recipes.recipe import Split


def methods_paragraph(outcome: Outcome, learned_from: str | None = None) -> str:
    """`learned_from` names the data that a frozen recipe was fitted on."""
    sentences = [
        f"Outliers in the {counted(outcome.source.size, 'row')} were treated with OutlierLab {version('outlierlab')}."
    ]
    along_time = listing(dict.fromkeys(s.step.detector.label for s in outcome.stages if s.step.detector.along_time))

    def but(rows: str) -> str:
        again = f", except that the expected values and bands of {along_time} were estimated again with {rows}"
        return again * bool(along_time)

    if outcome.recipe.split is not None:
        sentences.append(
            _split(outcome.recipe.split, outcome.parts[0].table.size, outcome.parts[1].table.size, but("the test rows"))
        )
    if learned_from is not None:
        learned = f"All fences, fill values and models were learned from {learned_from or 'earlier data'}"
        sentences.append(f"{learned} and not refitted{but('these rows')}.")
    for order, stage in enumerate(outcome.stages):
        opening = "Next, in" if order else "In"
        detection = stage.flags.in_detail(stage.step.detector.describe(stage.step.params))
        sentences.append(f"{opening} {listing(stage.step.columns, 8)}, {detection}. {_handling(stage)}.")
    if outcome.decisions:
        kept = sum(decision.verdict == "keep" for decision in outcome.decisions)
        marked = len(outcome.decisions) - kept
        sentences.append(
            f"Decisions on single rows overrode these steps: {kept:,} kept and {marked:,} marked as outliers."
        )
    left = sum(part.output.size for part in outcome.parts)
    return " ".join([*sentences, f"Missing values were left as they were. The result has {counted(left, 'row')}."])


def _split(split: Split, train: int, test: int, but: str) -> str:
    how = {
        "random": f"at random (seed {split.seed})",
        "stratified": f"at random, stratified by {split.column} (seed {split.seed})",
        "time": f"by {split.column}, the latest rows forming the test set",
        "column": f"by {split.column}",
        "file": "by source file",
    }[split.kind]
    fate = (
        "Test rows were trimmed by the same limits" if split.trim_test else "No step removed the test rows it flagged"
    )
    fate += ", and their values were left as they were" * split.leave_test
    parts = f"{train:,} training and {test:,} test rows"
    return f"The data were split {how} into {parts}; everything was learned from the training rows{but}. {fate}."


def _handling(stage: Stage) -> str:
    step = stage.step
    rows = f"{counted(stage.flagged_count, 'row')} ({percent(stage.flagged_count, stage.table.size)})"
    codes = sum(sum(stage.blanked_codes(name).values()) for name in step.columns)
    but = f", except that it set {codes:,} of them to missing as missing-value codes" if codes else ""
    return f"This {step.treatment.describe(step.options, counted(sum(stage.counts.values()), 'value'), rows)}{but}"
