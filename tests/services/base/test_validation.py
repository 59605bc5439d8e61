import typing

import pytest
from pydantic import ValidationError
from pydantic_core import PydanticKnownError
from pydantic_core.core_schema import ErrorType

from outlierlab.services.base.errors import InputError
from outlierlab.services.base.validation import plain_error
from outlierlab.services.base.values import checked
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.analysis import View
from outlierlab.services.recipes.fitted import FittedRecipe
from outlierlab.services.recipes.recipe import Recipe
from tests.strategies import step


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (ReadOptions, {"header_row": -1}, "Header row must be at least 0, not -1."),
        (ReadOptions, {"header_row": 200_000}, "Header row must be at most 100,000, not 200000."),
        (ReadOptions, {"header_row": 1.5}, "Header row must be a whole number, not 1.5."),
        (ReadOptions, {"decimal": ";"}, "Decimal must be '.' or ',', not ';'."),
        (ReadOptions, {"colour": 1}, "Colour is not a setting that OutlierLab knows."),
        (ReadOptions, 7, "Read options must be a set of named settings, not 7."),
        (View, {"step": None}, "Step must be a whole number, not empty."),
        (View, {"selected": [1, 0]}, "Item 2 of selected must be at least 1, not 0."),
        (View, {"selected": [1] * 1001}, "Selected can hold at most 1,000 items, not 1,001."),
        (Recipe, {}, "Steps is missing."),
        (Recipe, {"steps": [{"columns": ["a"], "scale": "x"}]}, "Scale in step 1 must be true or false, not 'x'."),
    ],
)
def test_a_refusal_names_the_setting_and_the_value(kind, fields, message):
    with pytest.raises(InputError) as refusal:
        checked(kind, fields)
    assert str(refusal.value) == message


def test_no_kind_of_error_keeps_the_words_of_the_validator():
    for kind in typing.get_args(ErrorType):
        try:
            PydanticKnownError(kind)
        except TypeError:  # it needs a context
            continue
        error = ValidationError.from_exception_data("Model", [{"type": kind, "loc": ("header_row",), "input": 7}])
        text = str(plain_error(error))
        assert text.startswith("Header row ") and error.errors()[0]["msg"] not in text


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", b"[1]", b'{"name": "x"}', b'{"recipe": "soup"}', b"PK\x03\xff"]
)
def test_a_file_that_is_no_recipe_is_named(content):
    with pytest.raises(InputError, match=r"^x\.json cannot be used as a recipe\. It is another kind of file"):
        FittedRecipe.from_json(content, "x.json")


@pytest.mark.parametrize("text", ["9,999", "-1, 9,999", "9,999, 5"])
def test_a_comma_that_may_separate_thousands_is_refused_with_both_spellings(text):
    with pytest.raises(ValidationError, match="“9999” or “9, 999”"):
        step("code", params={"codes": text})


@pytest.mark.parametrize("text", ["0,100,200", "9, 999", "9,99", "999,9999", "-9,-999", "9 999"])
def test_other_lists_are_read_item_by_item(text):
    assert step("code", params={"codes": text}).params["codes"] == tuple(map(float, text.replace(",", " ").split()))
