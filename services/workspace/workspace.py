"""The server's side of an analysis: what is stored, who may open it, and the analysis once it is open."""

import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

from ..base.cache import Cache, CacheScope
from ..base.errors import InputError
from ..base.lazy import lazy
from ..base.runner import Runner
from ..engine import pipeline
from ..hosting.jobs import Jobs, WaitsOnce
from ..hosting.settings import MB, Settings
from ..hosting.storage.drafts import Drafts
from ..hosting.storage.links import Links
from ..hosting.storage.records import Draft, NotAvailable, StoredFile
from ..hosting.storage.sweeping import sweep
from ..hosting.storage.tables import Tables
from ..hosting.storage.uploads import Uploads
from ..reading.options import ReadOptions
from ..recipes.analysis import Analysis
from ..recipes.fitted import FittedRecipe
from ..recipes.recipe import Recipe, Step
from ..recipes.upgrading import with_its_columns, with_its_decisions
from ..summaries.focus import Focus
from ..tables.table import Table
from .runnable import runnable

_SWEEP_SECONDS = 600
_FORGET_SECONDS = 2


@dataclass(frozen=True, eq=False)
class OpenAnalysis:
    """An analysis, opened."""

    analysis: Analysis
    file: StoredFile
    table: Table
    frozen: FittedRecipe | None
    workspace: "Workspace"

    @lazy
    def runner(self) -> Runner:
        return WaitsOnce(self.workspace.jobs)

    def reread(self, options: ReadOptions, test_file: str | None) -> Table:
        return self.workspace.table(self.analysis, options, test_file)

    @property
    def editable(self) -> Analysis:
        """The analysis, for an edit to what it learns."""
        if self.frozen is not None:
            raise InputError("This recipe is frozen as it was learned. Choose “Refit on this file” to change it.")
        return self.analysis

    @property
    def step(self) -> Step:
        """The step in focus as the analyst set it, which may name columns that `focus.step` has to do without."""
        return (self.frozen or self.analysis).recipe.steps[self.focus.stage.index]

    @property
    def has_steps(self) -> bool:
        return bool(self.analysis.recipe.steps and self.table.names("number"))

    @lazy
    def outcome(self) -> pipeline.Outcome:
        if self.frozen is None:
            return pipeline.fit(runnable(self.analysis.recipe, self.table), self.table, self.runner)
        return pipeline.apply(self.frozen, self.table, self.runner, self.analysis.recipe)

    @lazy
    def focus(self) -> Focus:
        if not self.has_steps:
            raise InputError("There are no steps yet. Give a column the number type first.")
        return Focus(self.outcome, self.analysis.view)


@dataclass(frozen=True)
class EarlierAnalysis:
    """An entry in the list of someone's analyses."""

    draft_id: str
    draft: Draft
    file: StoredFile
    owned: bool


class Workspace:
    """One per process. Each request gets a view of it, from `for_visitor`."""

    visitor: str

    def __init__(self, settings: Settings, start_file: Path | None = None) -> None:
        self.settings, self.start_file = settings, start_file
        self.cache = Cache(settings.cache_mb * MB)
        self.uploads = Uploads(settings)
        self.tables = Tables(self.uploads, self.cache, settings.read_limits)
        self.jobs = Jobs(self.uploads, settings)
        self.opened: dict[str, float] = {}
        """When this process last opened each upload."""

    def for_visitor(self, visitor: str) -> Self:
        view = copy(self)
        view.visitor = visitor
        return view

    def sweep_regularly(self) -> None:
        for chore, seconds in ((self.sweep, _SWEEP_SECONDS), (self.forget_deleted, _FORGET_SECONDS)):
            threading.Thread(target=_repeat, args=(weakref.WeakMethod(chore), seconds), daemon=True).start()

    def sweep(self) -> None:
        sweep(self.uploads)

    def forget_deleted(self) -> None:
        """Another worker may delete what this one holds in memory, and a mapped file keeps its place on the disk."""
        for upload, opened in self.opened.copy().items():
            if not self.uploads.folder(upload).joinpath("file.json").exists():
                self.cache.forget(upload)
                if time.monotonic() - opened > _SWEEP_SECONDS:  # until then, a request in flight may add more
                    del self.opened[upload]

    @property
    def links(self) -> Links:
        return Links(self.uploads, self.visitor)

    @property
    def drafts(self) -> Drafts:
        return Drafts(self.uploads, self.visitor)

    def open(self, analysis: Analysis) -> OpenAnalysis:
        """Every way to the data leads through here."""
        file = self.links.admit(analysis.upload, analysis.link)
        self._check_limits(analysis.recipe)
        self.opened[analysis.upload] = time.monotonic()
        table = self.table(analysis, analysis.recipe.reading, analysis.test_file)
        frozen = None if analysis.frozen is None else self.saved_recipe(analysis, analysis.frozen)
        return OpenAnalysis(analysis, file, table, frozen, self)

    def upgraded(self, stored: Analysis) -> Analysis:
        """A draft or a link, as it opens in this release."""
        if not stored.recipe.from_format_1:
            return stored
        self.links.admit(stored.upload, stored.link)
        recipe, table = with_its_columns(stored.recipe, lambda options: self.table(stored, options, stored.test_file))
        # A change in how the file is read may have outdated the decisions already.
        unchanged = stored.recipe.reading.model_dump(exclude_defaults=True).keys() == {"earlier"}
        if recipe.decisions and unchanged and stored.recipe.reading.earlier.sheet is None:
            recipe = with_its_decisions(recipe, table)
        return stored.but(recipe=recipe)

    def table(self, admitted: Analysis, options: ReadOptions, test_file: str | None) -> Table:
        if test_file is not None:
            self.links.admit_extra(admitted.upload, admitted.link, test_file)
        return self.tables.open(admitted.upload, options, test_file)

    def saved_recipe(self, analysis: Analysis, recipe_id: str) -> FittedRecipe:
        uploads, upload = self.uploads, analysis.upload
        self.links.admit(upload, analysis.link)
        name = self.links.admit_extra(upload, analysis.link, recipe_id).name

        def load() -> FittedRecipe:
            return FittedRecipe.from_json(uploads.original(upload, recipe_id).read_bytes(), name)

        fitted = CacheScope(self.cache, upload).keep(("recipe", recipe_id), load)
        self._check_limits(fitted.recipe)
        return fitted

    def store(self, content: bytes, name: str, beside: str | None = None) -> str:
        return self.uploads.receive(BytesIO(content), len(content), name, self.visitor, beside)

    def earlier(self) -> list[EarlierAnalysis]:
        found = []
        for draft_id, draft in self.drafts.latest():
            with suppress(InputError):
                file = self.links.admit(draft.analysis.upload, draft.analysis.link)
                found.append(EarlierAnalysis(draft_id, draft, file, file.owner == self.visitor))
        return found

    def delete(self, upload: str) -> None:
        if self.uploads.record(upload).owner != self.visitor:
            raise NotAvailable
        self.cache.forget(upload)  # first, because Windows cannot remove a file that is mapped
        self.uploads.delete(upload)

    def _check_limits(self, recipe: Recipe) -> None:
        settings = self.settings
        if len(recipe.steps) > settings.max_steps:
            raise InputError(f"That is more than the limit of {settings.max_steps} steps.")
        for step in recipe.steps:
            for name, limit in settings.max_parameters.items():
                if isinstance(value := (step.params | step.options).get(name), int | float) and value > limit:
                    raise InputError(f"{name} is {value:g}, above this server's limit of {limit:g}.")


def _repeat(chore: "weakref.WeakMethod[Callable[[], None]]", seconds: float) -> None:
    """For as long as the chore's workspace is in use."""
    while (work := chore()) is not None:
        with suppress(OSError):
            work()
        del work
        time.sleep(seconds)
