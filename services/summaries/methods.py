"""A methods paragraph, ready to paste into a paper."""

from importlib.metadata import version

from ..base.wording import counted, exact, listing, number, percent
from ..detection.rules.codes import Codes
from ..detection.rules.rolling import RollingRule
from ..detection.rules.rule import Rule
from ..engine.pipeline import Outcome
from ..engine.stage import Stage
from ..handling.catalogue import FILL
from ..recipes.recipe import Split
from ..tables.groups import SMALLEST_GROUP


def methods_paragraph(outcome: Outcome, learned_from: str | None = None) -> str:
    """`learned_from` names the data that a frozen recipe was fitted on."""
    sentences = [
        f"Outliers in the {counted(outcome.source.size, 'row')} were treated with OutlierLab {version('outlierlab')}."
    ]
    if outcome.recipe.split is not None:
        sentences.append(_split(outcome.recipe.split, *(part.table.size for part in outcome.parts)))
    if learned_from is not None:
        sentences.append(
            f"All fences, fill values and models were learned from {learned_from or 'earlier data'} and not refitted."
        )
    for order, stage in enumerate(outcome.parts[0].active):
        opening = "Next, in" if order else "In"
        sentences.append(f"{opening} {listing(stage.step.columns, 8)}, {_detection(stage)}. {_handling(stage)}.")
    if outcome.decisions:
        kept = sum(decision.verdict == "keep" for decision in outcome.decisions)
        marked = len(outcome.decisions) - kept
        sentences.append(
            f"Decisions on single rows overrode these steps: {kept:,} kept and {marked:,} marked as outliers."
        )
    left = sum(part.output.size for part in outcome.parts)
    return " ".join([*sentences, f"Missing values were left as they were. The result has {counted(left, 'row')}."])


def _split(split: Split, train: int, test: int) -> str:
    how = {
        "random": f"at random (seed {split.seed})",
        "stratified": f"at random, stratified by {split.column} (seed {split.seed})",
        "time": f"by {split.column}, the latest rows forming the test set",
        "column": f"by {split.column}",
        "file": "by source file",
    }[split.kind]
    fate = "Test rows were trimmed by the same limits" if split.trim_test else "No step removed test rows"
    parts = f"{train:,} training and {test:,} test rows"
    return f"The data were split {how} into {parts}; everything was learned from the training rows. {fate}."


def _detection(stage: Stage) -> str:
    step, method = stage.step, stage.step.detector
    if not isinstance(method, Rule | RollingRule | Codes):
        settings = [f"{p.name} = {step.params[p.name]}" for p in method.parameters if step.params[p.name] is not None]
        settings += [f"seed {step.seed}", "robustly scaled columns" if step.scale else "unscaled columns"]
        chosen = f"the top {percent(step.params['share'])}" if step.params["share"] is not None else "a stated cut-off"
        how = "the automatic cut-off" if step.params["share"] is step.params["threshold"] is None else chosen
        cutoff = number(stage.fit.detection.cutoff)
        return f"rows were flagged if their {method.label} score ({', '.join(settings)}) exceeded {cutoff} ({how})"
    text = f"values were flagged if they lay {method.describe(step.params)}"
    if isinstance(method, Rule) and method.stated:
        fences = stage.fit.detection.fences
        text += f" ({'; '.join(f'{name}: {exact(f.lower)} to {exact(f.upper)}' for name, f in fences.items())})"
    if step.tail != "both":
        text += f", on the {step.tail} side only"
    if step.group_by is not None:
        small = (
            f" (groups of fewer than {SMALLEST_GROUP} values used the overall fences)"
            if isinstance(method, Rule)
            else ""
        )
        text += f", within each {step.group_by}{small}"
    return text


def _handling(stage: Stage) -> str:
    step, options = stage.step, stage.step.options
    rows = f"{counted(stage.flagged_count, 'row')} ({percent(stage.flagged_count, stage.table.size)})"
    values = f"{counted(sum(stage.counts.values()), 'value')} in {rows}"
    codes = sum(sum(stage.blanked_codes(name).values()) for name in step.columns)
    but = f", except that it set {codes:,} of them to missing as missing-value codes" if codes else ""
    match step.handling:
        case "flag":
            return f"This marked {rows}, and changed no value"
        case "trim":
            return f"This removed {rows}"
        case "missing":
            return f"This set {values} to missing"
        case "cap":
            return f"This capped {values} at the fence (winsorising){but}"
        case "discretise":
            bins = (
                "bins with given edges"
                if options["binning"] == "edges"
                else f"up to {options['bins']} bins of equal {options['binning']}"
            )
            return f"This flagged {values}; all values were then replaced by the middles of {bins}{but}"
    fills = {
        "constant": exact(options["fill_value"]),
        "knn": "the mean of the five most similar rows",
        "interpolate": "linear interpolation in time",
    }
    fill = fills.get(options["fill"], f"the {FILL.choices[options['fill']].lower()} of the unflagged values")
    return f"This replaced {values} with {fill}"
