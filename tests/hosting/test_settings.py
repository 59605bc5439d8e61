import re
import tomllib

import pytest

from outlierlab.services.base.errors import InputError
from outlierlab.services.hosting.settings import Settings
from tests.browser.driving import ROOT


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MAX_UPLOAD_MB", "lots"),
        ("MAX_UPLOAD_MB", "inf"),
        ("MAX_FITS", "0"),
        ("RETENTION_DAYS", "-1"),
        ("PATH_PREFIX", '/a"b'),
        ("MAX_PARAMETERS", '{"n_trees": 5}'),
        ("MAX_PARAMETERS", "n_estimators=5"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"OUTLIERLAB_{name}", value)
    with pytest.raises(InputError, match=f"(?i){name}"):
        Settings.from_environment()


def test_the_manual_lists_every_setting_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", (ROOT / "docs" / "deployment.md").read_text(), re.MULTILINE))
    assert listed.keys() == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, int | float):
            assert float(listed[name.upper()]) == field.default, name


def test_the_image_is_given_all_that_the_package_is_built_from_and_does_not_run_as_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["only-include"], *wheel["force-include"], *project["project"]["license-files"]}
    needed |= {project["project"]["readme"], "pyproject.toml", "requirements.txt"}
    assert needed == set(re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert re.search(r"^USER [1-9]", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_pinned_requirements_cover_what_the_image_runs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {
        re.match(r"[\w-]+", line)[0] for line in project["dependencies"] + project["optional-dependencies"]["hosted"]
    }
    assert needed <= set(re.findall(r"^([\w-]+)==", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
