"""Keeps analyses of files that release 0.1.0 read wrongly. Run at its commit: python make_misread.py FOLDER"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from outlierlab.app import create_app
from outlierlab.services.hosting.settings import Settings
from tests.hosting.visiting import Tab

VALUES = [10.5, 11.5, 900.5, 12.5, 10.5, 800.5, 11.5, 12.5]


def table(header, labels="abcdefgh", suffix="", separator=",", last=""):
    rows = [f"{label}{separator}{value}{suffix}" for label, value in zip(labels, VALUES, strict=True)]
    return "\n".join([header, *rows, last])


FILES = {
    "last row": table("k,v", last="Dune: Part Two,\n").encode(),
    "header": table("Datum;Größe;Länge;Höhe", suffix=";7;5", separator=";").encode("cp1252"),
    "years": table("Store,Actual,Budget\n,2024,2025", suffix=",7.25").encode(),
    "percent": table("k\tv", suffix="%", separator="\t").encode(),
    "codes": table("k,v").replace(",1", ",01").replace("900.5", "900.50").encode(),
    "middle row": table("k,v").replace("c,", "All Saints,22\nc,").encode(),
}


def main(folder):
    cases = {}
    with tempfile.TemporaryDirectory() as store:
        tab = Tab.of(create_app(Settings(data_dir=Path(store))))
        for name, content in FILES.items():
            column = tab.upload(content, "Pasted cells").analysis["recipe"]["steps"][0]["columns"][0]
            tab.do("show_column", value=column).do("check_columns", which="shown").do("method", value="range")
            tab.do("params", values={"upper": 100}).do("select", rows=[3 + (name == "years")])
            tab.do("decide", verdict="keep", reason="Checked")
            cases[name] = {"link": tab.share(), "values": tab.result()[column].tolist(), "column": column}
        tab.upload(FILES["percent"], "Pasted cells").do("method", value="hampel").threshold(1e6).do("add_step")
        tab.do("method", value="range").do("params", values={"upper": 100}).do("handling", value="cap")
        shutil.copytree(
            Path(store, "uploads"), folder / "uploads", ignore=shutil.ignore_patterns("tables", "results", "drafts")
        )
        (folder / "script.txt").write_bytes(tab.download("script", "py").data)
        (folder / "recipe.json").write_bytes(tab.download("recipe", "json").data)
    (folder / "percent.txt").write_bytes(FILES["percent"])
    (folder / "cases.json").write_text(json.dumps(cases, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
