"""The command line's arguments. The work is in `commands`, imported afterwards so that `--help` is quick."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from outlierlab.services.base.errors import InputError

_COMMANDS = ("serve", "inspect", "clean", "apply")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # argparse would take -1e3 for an option

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


class _ListMethods(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from outlierlab.listing import methods_and_handlings

        print(methods_and_handlings())
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if not given or given[0] not in (*_COMMANDS, "-h", "--help"):
        given.insert(0, "serve")
    try:
        options = _parser().parse_args(given)
        if options.command == "serve":
            from outlierlab.serving import serve

            serve(options.file, options.host, options.port)
        else:
            from outlierlab import commands

            getattr(commands, options.command)(options)
    except InputError as error:
        print("outlierlab:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="outlierlab", description="Find the outliers in a table, and treat them.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    serve = commands.add_parser("serve", help="run the app (the default command)")
    serve.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table to open")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8050, help="default: %(default)s")

    inspect = commands.add_parser("inspect", help="show how a file is read")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--json", action="store_true", help="print JSON")
    _reading_options(inspect)

    clean = commands.add_parser("clean", help="flag or treat the outliers in a file")
    clean.add_argument("file", type=Path, metavar="FILE")
    _step_options(clean)
    _output_options(clean)
    _reading_options(clean)

    apply = commands.add_parser("apply", help="apply a saved recipe to a file")
    apply.add_argument("recipe", type=Path, metavar="RECIPE")
    apply.add_argument("file", type=Path, metavar="FILE", help="a table, or a folder of Parquet files")
    apply.add_argument("--refit", action="store_true", help="learn the fences and models again from FILE")
    apply.add_argument("--scheduler", metavar="ADDRESS", help="run over Parquet partitions on this Dask cluster")
    apply.add_argument("--partitioned", action="store_true", help="work through one large Parquet file in parts")
    _output_options(apply)
    _reading_options(apply)
    return parser


def _step_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to flag, and what to do with it")
    add = group.add_argument
    add("--list", action=_ListMethods, nargs=0, help="list the methods, the handlings and their parameters")
    add("--method", metavar="M", help="see --list (default: auto)")
    add(
        "--columns",
        nargs="+",
        metavar="NAME",
        help="default: the number columns, less ids, flags, clock times and parts of dates",
    )
    add("--handling", metavar="H", help="see --list (default: flag)")
    add("--threshold", metavar="T", help="a rule's multiplier, or a model's score cut-off")
    add("--lower", metavar="L", help="the lower quantile, or the lower bound of a range")
    add("--upper", metavar="U", help="the upper quantile, or the upper bound of a range")
    add("--bounds", nargs=3, action="append", metavar=("NAME", "L", "U"), help="one column's range; none is open")
    add("--share", metavar="P", help="flag this top fraction of a model's scores")
    add("--tail", choices=("both", "lower", "upper"), help="default: both")
    add("--param", action="append", metavar="NAME=VALUE", help="a parameter of the method or the handling")
    add("--no-scale", action="store_true", help="give a model the columns in their own units")
    add = group.add_mutually_exclusive_group().add_argument
    add("--group-by", action="append", metavar="COL", help="fit a rule within each value of COL; may be repeated")
    add(
        "--no-groups",
        action="store_const",
        const=(),
        dest="group_by",
        help="keep seasonal from grouping where times repeat",
    )
    add = parser.add_argument_group("training and test rows").add_argument
    add("--test-size", type=float, metavar="F", help="hold back this share of rows, and learn from the rest")
    add("--stratify", metavar="COL", help="give both parts the same mix of this column")
    add("--split-by-time", metavar="COL", help="hold back the latest rows")
    add("--target", metavar="COL", help="a column whose test values are never changed")
    add("--leave-test", action="store_true", help="do not cap, fill or bin the test rows")
    add("--seed", type=int, metavar="N", help="for the split and for models (default: 0)")


def _output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to write").add_argument
    add("-o", "--out", type=Path, required=True, help="the result, as .csv, .tsv, .xlsx or .parquet")
    add("--standard", action="store_true", help="write every cell in a standard form, and not as the file has it")
    add("--exact", action="store_true", help="do not guard CSV text that a spreadsheet would run as a formula")
    add("--save-recipe", type=Path, metavar="R", help="the steps and what they learned, as JSON")
    add("--ledger", type=Path, metavar="OUT", help="every change")
    add("--removed", type=Path, metavar="OUT", help="the rows that were removed")
    add("--report", type=Path, metavar="HTML", help="a report that opens offline")
    add("--script", type=Path, metavar="PY", help="a Python script that repeats the result")
    add("--sql", type=Path, metavar="SQL", help="a query that applies the same fences")
    add("--dialect", default="duckdb", help="of the query (default: %(default)s)")
    add("--table", metavar="NAME", help="that the query reads, such as shop.sales (default: named like FILE)")
    add("--quoted", action="store_true", help="its names were created with quotes (PostgreSQL and Snowflake)")


def _reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how to read FILE (default: worked out from the file)").add_argument
    either = argparse.BooleanOptionalAction
    add("--sheet", metavar="NAME")
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    add("--header-rows", type=int, metavar="N", help="how many rows the header takes")
    add("--row-labels", action=either, help="the header has no cell for the first column")
    add("--separator", metavar="MARK", help="such as ; or tab")
    add("--encoding", metavar="NAME")
    add("--decimal", choices=(".", ","), metavar="MARK", help=". or ,")
    add("--day-first", action=either, help="read 03/04/2026 as 3 April")
    add("--percent", choices=("printed", "fraction"), help="read the text 28%% as 28, or as 0.28")
    add("--keep-all-rows", action=either, help="read totals and footnotes as data")
    add("--keep-totals", action=either, help="the same for totals alone")
    add("--keep-notes", action=either, help="the same for the notes below the table alone")
    add("--plain-quotes", action=either, help="read quotation marks as ordinary characters")
    add("--type", action="append", dest="types", metavar="NAME=TYPE", help="number, text, date or boolean")
