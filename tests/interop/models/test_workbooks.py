"""Workbooks as their applications saved them, against the saved values as openpyxl reads them."""

import math
import re
import warnings
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils import escape, quote_sheetname

WORKBOOKS = Path(__file__).resolve().parents[4] / "shared/workbooks"
pytestmark = pytest.mark.skipif(not WORKBOOKS.is_dir(), reason="../shared/workbooks is absent")

ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#SPILL!", "#CALC!"}
CELL = re.compile(r"![A-Z]+\d+")


def test_nearly_all_give_every_saved_value_and_the_rest_are_refused_by_cell(daemon):
    files = sorted((WORKBOOKS / "functions").rglob("*.xlsx"))
    refusing = [file.name for file in files if not is_whole(daemon, file)]
    assert len(refusing) <= 0.03 * len(files), refusing


def test_templates_load_and_answer_no_other_value_than_was_saved(daemon):
    files = sorted((WORKBOOKS / "templates").glob("*.xlsx"))
    assert sum(is_whole(daemon, file) for file in files) >= len(files) / 2


def is_whole(daemon, file):
    """Whether every cell gives its saved value. Whatever is answered must be that value."""
    notes = daemon.cli("corpus", "add", file, "--set", "name=book", "--replace", "--no-share")
    saved = saved_values(file)
    answered, refused = ask_all(daemon, list(saved))
    different = {cell: (value, saved[cell]) for cell, value in answered.items() if not agrees(value, saved[cell])}
    assert different == {}, file

    counts = re.search(r"Checked: (\d+) of (\d+)", notes)
    is_said_whole = bool(counts) and counts[1] == counts[2]
    assert not (is_said_whole and refused), (file, refused)
    return is_said_whole


def ask_all(daemon, cells):
    """Gives the values, and the refusals. A cell that rests on the day when it was saved is in neither."""
    if not cells:
        return {}, []
    reply = daemon.call("sheet_calculate", {"package": "book", "outputs": cells})
    if "answer" in reply:
        return reply["answer"]["value"], []
    if len(cells) == 1:
        assert CELL.search(reply["message"]), reply
        return {}, [] if reply.get("path") == "date" else [reply["message"]]
    (first, refused), (second, more) = (ask_all(daemon, half) for half in (cells[::2], cells[1::2]))
    return first | second, refused + more


def saved_values(file):
    """Of each formula, but those that were saved as an error."""
    with warnings.catch_warnings(action="ignore"):
        formulas, values = (openpyxl.load_workbook(file, data_only=only, read_only=True) for only in (False, True))
        # Without date formats, a date stays the number that the file has.
        values._date_formats = set()
        saved = {}
        for sheet in formulas.worksheets:
            for row, saved_row in zip(sheet.iter_rows(), values[sheet.title].iter_rows(), strict=True):
                for cell, value in zip(row, (it.value for it in saved_row), strict=True):
                    if cell.data_type == "f" and value is not None and value not in ERRORS:
                        saved[f"{quote_sheetname(sheet.title)}!{cell.coordinate}"] = value
    return saved


def agrees(answered, saved):
    if isinstance(saved, str):
        return answered == escape.unescape(saved)
    if isinstance(saved, bool):
        return answered is saved
    return math.isclose(float(answered), saved, rel_tol=1e-7, abs_tol=1e-9)
