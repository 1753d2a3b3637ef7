"""Calculations that people bring: a workbook and a Publicodes model, each beside its engine with no sandbox."""

import json
import statistics
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

from engines import figures_of, in_process, one_client, variable
from harness import ROOT, TARGET, Bench, Figures, Row, at_most, duration, mebibytes, reported, require
from servers import Daemon

NET = "salarié . rémunération . net . à payer avant impôt"
PAY = {
    "package": "modele-social",
    "date": "2026-03-01",
    "situation": {"salarié . contrat . salaire brut": "3000 €/mois"},
    "evaluate": [NET],
}
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def publicodes(bench: Bench) -> Iterator[Row]:
    folder = variable("NPM_MODELS")
    with Daemon(bench.folder / "data") as daemon:
        daemon.cli("corpus", "add", *sorted(Path(folder).glob("*.tgz")))
        value = daemon.call("publicodes_evaluate", PAY)["answer"]["value"]

        def on_node() -> Figures:
            command = ["node", str(ROOT / "tests/interop/models/reference.js"), folder]
            reply = json.loads(subprocess.check_output(command, input=json.dumps([PAY] * 40).encode()))
            require(reply["answers"][0]["value"] == value, "the two sides computed different values")
            times = [answer["seconds"] for answer in reply["answers"]]
            return {"cold": reply["loadSeconds"] + times[0], "warm": statistics.median(times[20:])}

        isolated, node = bench.compare(lambda: one_client(bench, daemon, "publicodes_evaluate", PAY), on_node)
    ours, work = isolated["median"], "Net pay by `modele-social`, isolated"
    yield at_most(
        0.4, work, f"{duration(ours)}; Node.js, load and evaluate, {duration(node['cold'])}", ours / node["cold"]
    )
    yield reported(work, f"{duration(ours)}; Node.js, warm, {duration(node['warm'])}", ours / node["warm"])


def workbook(bench: Bench) -> Iterator[Row]:
    few, many = bench.size(10_000), bench.size(100_000)
    files = {count: write_savings(bench.folder / str(count) / "savings.xlsx", count // 4) for count in (few, many)}

    def ours(count: int) -> Figures:
        request = {"package": "savings", "inputs": {"Fees!A1": 0.0002}, "outputs": [f"Fees!D{count // 4 + 1}"]}
        module = ROOT / "plugins/dist/sheet.wasm"
        return in_process(bench, module, "sheet_calculate", request, f"--package={files[count].parent}")

    small, large, native = bench.compare(
        lambda: ours(few),
        lambda: ours(many),
        lambda: figures_of(TARGET / "sheet/plugin/examples/recalculate", files[few]),
    )
    seconds, theirs = small["medianSeconds"], native["medianSeconds"]
    yield at_most(3, f"{few:,} formulas, isolated", f"{duration(seconds)}; native {duration(theirs)}", seconds / theirs)
    for work, name, show in (("Time", "medianSeconds", duration), ("Sandbox memory", "memory", mebibytes)):
        figures = f"{show(large[name])}; {few:,} formulas {show(small[name])}"
        yield at_most(12, f"{work} for {many:,} formulas", figures, large[name] / small[name])


def write_savings(file: Path, days: int) -> Path:
    """The example workbook, with a savings plan of four formulas a day as its first sheet. A1 is the rate."""
    rate, balance = 0.0001, 1000.0
    rows = [f'<row r="1"><c r="A1"><v>{rate}</v></c><c r="D1"><v>{balance}</v></c></row>']
    for row in range(2, days + 2):
        interest, deposit, fee = balance * rate, 50 if row % 7 == 0 else 0, min(balance / 100_000, 2)
        balance = balance + interest + deposit - fee
        cells = {
            "A": (f"D{row - 1}*$A$1", interest),
            "B": ("IF(MOD(ROW(),7)=0,50,0)", deposit),
            "C": (f"MIN(D{row - 1}/100000,2)", fee),
            "D": (f"D{row - 1}+SUM(A{row}:B{row})-C{row}", balance),
        }
        written = (
            f'<c r="{column}{row}"><f>{formula}</f><v>{value}</v></c>' for column, (formula, value) in cells.items()
        )
        rows.append(f'<row r="{row}">{"".join(written)}</row>')
    sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{"".join(rows)}</sheetData></worksheet>'

    file.parent.mkdir()
    with zipfile.ZipFile(ROOT / "plugins/examples/fees.xlsx") as example, zipfile.ZipFile(file, "w") as book:
        for name in example.namelist():
            book.writestr(
                name, sheet if name == "xl/worksheets/sheet1.xml" else example.read(name), zipfile.ZIP_DEFLATED
            )
    return file
