"""The ways an analysis begins: from an upload, an example, or a recipe that was fitted earlier."""

from pathlib import Path

from ..base.errors import InputError
from ..base.files import explained
from ..hosting.storage.uploads import checksum_of
from ..reading.options import ReadOptions
from ..recipes.analysis import Analysis, View
from ..recipes.recipe import Recipe, Split
from ..recipes.upgrading import with_its_columns
from .editing.decisions import carried_over
from .editing.steps import opening_steps
from .examples import EXAMPLES
from .workspace import OpenAnalysis, Workspace


def fresh(workspace: Workspace, upload: str) -> Analysis:
    """The default rule on every measure. A table with no numbers gets no steps."""
    empty = Analysis(upload=upload, recipe=Recipe(steps=()))
    return empty.but(recipe=Recipe(steps=opening_steps(workspace.open(empty).table)))


def example(workspace: Workspace, name: str) -> Analysis:
    if name not in EXAMPLES:
        raise InputError(f"There is no example {name!r}.")
    return fresh(workspace, workspace.store(EXAMPLES[name].load().to_csv(index=False).encode(), f"{name}.csv"))


def start_file(workspace: Workspace) -> Analysis | None:
    """The file named on the command line, as the visitor's own upload. It is stored again only if it has changed."""
    path = workspace.start_file
    if path is None:
        return None
    with explained("read", Path(path.name)):
        size = path.stat().st_size
        alike = [e for e in workspace.earlier() if e.owned and (e.file.name, e.file.size) == (path.name, size)]
        checksum = checksum_of(path) if alike else None
        file = path.open("rb")
    with file:
        stored = next((e.draft.analysis.upload for e in alike if e.file.sha256 == checksum), None)
        return fresh(workspace, stored or workspace.uploads.receive(file, size, path.name, workspace.visitor))


def with_recipe_of(workspace: Workspace, opened: OpenAnalysis, upload: str, sheet: str | None) -> Analysis:
    """Another upload, treated with what `opened` has learned. Row decisions stay behind."""
    fitted = opened.frozen or opened.outcome.fitted(opened.file.name)
    fitted = fitted.but(recipe=fitted.recipe.but(decisions=(), decided_on=None))
    workspace.links.admit(upload, None)
    recipe_id = workspace.store(fitted.to_json().encode(), "recipe.json", beside=upload)
    return _frozen(workspace, Analysis(upload=upload, recipe=Recipe(steps=())), recipe_id, sheet)


def with_saved_recipe(opened: OpenAnalysis, recipe_id: str, sheet: str | None = None) -> Analysis:
    """The analyst's row decisions stay, beside any that the recipe has for this very table."""
    frozen = _frozen(opened.workspace, opened.analysis, recipe_id, sheet)
    return carried_over(opened, frozen, frozen.recipe.decisions)


def _frozen(workspace: Workspace, analysis: Analysis, recipe_id: str, sheet: str | None) -> Analysis:
    """The recipe's way of reading holds, except where this file has been told otherwise."""
    recipe = workspace.saved_recipe(analysis, recipe_id).recipe
    if not recipe.steps:
        raise InputError("This recipe has no steps that are switched on.")
    stated = analysis.recipe.reading.model_dump(exclude_defaults=True, exclude={"earlier"})
    recipe = recipe.but(reading=ReadOptions(**dict(recipe.reading) | stated | ({"sheet": sheet} if sheet else {})))
    recipe, _ = with_its_columns(recipe, lambda options: workspace.table(analysis, options, None))
    frozen = analysis.but(frozen=recipe_id, recipe=recipe, view=View(), test_file=None, tried=())
    own = workspace.open(frozen).outcome.decisions
    return frozen if own else frozen.but(recipe=frozen.recipe.but(decisions=(), decided_on=None))


def with_test_file(opened: OpenAnalysis, test_file: str) -> Analysis:
    analysis = opened.analysis
    recipe = analysis.recipe.but(split=Split(kind="file"))
    return carried_over(opened, analysis.but(test_file=test_file, frozen=None, recipe=recipe))


def refitted(opened: OpenAnalysis) -> Analysis:
    return opened.analysis.but(frozen=None, recipe=opened.outcome.recipe)


def without_slow_work(analysis: Analysis) -> Analysis:
    """What Cancel falls back on when there is no earlier state to return to."""
    if analysis.view.model_check:
        return analysis.viewing(model_check=False)
    steps = [step.but(enabled=step.enabled and not step.detector.slow) for step in analysis.recipe.steps]
    return analysis.but(recipe=analysis.recipe.but(steps=steps), frozen=None)
