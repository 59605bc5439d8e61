"""The ids that the layout, the callbacks and the scripts in `assets/` agree on."""

from enum import StrEnum, auto
from typing import Any, TypeAlias

from dash import MATCH

ComponentId: TypeAlias = str | dict[str, Any]


class Id(StrEnum):
    """`SHARE_URL` is "share-url". A control that appears once for each of several things has a key too."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower().replace("_", "-")

    def of(self, key: object) -> dict[str, Any]:
        return {"type": self.value, "key": key}

    @property
    def each(self) -> dict[str, Any]:
        """The pattern that a callback listens to."""
        return self.of(MATCH)

    # Stores
    ANALYSIS = auto()
    ADDRESS = auto()
    LOOK = auto()
    DRAWN = auto()
    CHANGES = auto()
    POLL = auto()
    DOWNLOAD = auto()
    UPLOADED = auto()

    # Areas
    APP = auto()
    TITLE = auto()
    START = auto()
    STEPS = auto()
    COLUMN_TOOLS = auto()
    COLUMNS = auto()
    COUNTS = auto()
    LEFT_OUT = auto()
    SETTINGS = auto()
    METHOD_AREA = auto()
    PRESETS = auto()
    THRESHOLD_FIELD = auto()
    THRESHOLD_WORDS = auto()
    THRESHOLD_NOTE = auto()
    HANDLING_AREA = auto()
    MORE_AREA = auto()
    NOTE_AREA = auto()
    SPLIT_AREA = auto()
    SLIDE = auto()
    SUMMARY = auto()
    REMARKS = auto()
    TABS = auto()
    TOOLS = auto()
    PANEL = auto()
    CARD = auto()
    SELECTION = auto()
    VERDICT_AREA = auto()
    PROGRESS = auto()
    NOTICE = auto()
    UPLOAD_PROGRESS = auto()
    ALERT = auto()
    DIALOG_AREA = auto()
    DIALOG = auto()
    DIALOG_TITLE = auto()

    # The header and the messages
    HOME = auto()
    UNDO = auto()
    REDO = auto()
    OPEN_DIALOG = auto()
    MODAL = auto()
    PRESENT = auto()
    LEAVE = auto()
    THEME = auto()
    DISMISS = auto()
    CANCEL = auto()
    CANCEL_UPLOAD = auto()
    CHOOSE_FILE = auto()
    OPEN_ANYWAY = auto()
    USE_SHEET = auto()
    OPEN_LATEST = auto()

    # The start page
    EXAMPLE = auto()
    RESUME = auto()
    RENAME = auto()
    ASK_DELETE = auto()
    FORGET = auto()
    CHANGE_READING = auto()

    # The sidebar
    SHOW_STEP = auto()
    ADD_STEP = auto()
    MOVE_STEP = auto()
    REMOVE_STEP = auto()
    CHECK_COLUMN = auto()
    CHECK_COLUMNS = auto()
    SHOW_COLUMN = auto()
    SEARCH = auto()
    METHOD = auto()
    USE_METHOD = auto()
    PRESET = auto()
    THRESHOLD = auto()
    THRESHOLD_SLIDER = auto()
    SECOND_THRESHOLD = auto()
    SECOND_THRESHOLD_SLIDER = auto()
    HANDLING = auto()
    OPTION = auto()
    PARAMETER = auto()
    SETTING = auto()
    GROUP_BY = auto()
    NOTE = auto()
    SPLIT = auto()
    SPLIT_SETTING = auto()
    TARGET = auto()

    # Around the plots
    WALK = auto()
    SLIDE_COLUMN = auto()
    REMEDY = auto()
    TAB = auto()
    VIEW = auto()
    TEST_ROWS = auto()
    RESET_ZOOM = auto()
    EVENT = auto()
    WORST_ROW = auto()
    SAVE_PLOT = auto()
    CLEAR_SELECTION = auto()
    REASON = auto()
    DECIDE = auto()
    UNDECIDE_SELECTED = auto()

    # The tabs
    PLOT_DISTRIBUTION = auto()
    PLOT_EXPECTED = auto()
    PLOT_SCORES = auto()
    PLOT_SCATTER = auto()
    PLOT_TIME = auto()
    PLOT_GROUPS = auto()
    PLOT_COLUMNS = auto()
    PLOT_FENCES = auto()
    PLOT_SENSITIVITY = auto()
    PAGE = auto()
    GRID = auto()
    UNDECIDE = auto()
    USE_RULE = auto()
    USE_HANDLING = auto()
    CHECK_TARGET = auto()
    CHECK_MODEL = auto()

    # The dialogs
    READ_OPTION = auto()
    COLUMN_TYPE = auto()
    OTHER_READING = auto()
    EXPORT_OPTION = auto()
    EXPORT = auto()
    CREATE_LINK = auto()
    SHARE_URL = auto()
    COPY = auto()
    COPY_MADE = auto()
    REVOKE = auto()
    DELETE_SHOWN = auto()
    KEEP_DATA = auto()
    DELETE = auto()
