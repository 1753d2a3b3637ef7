"""Publishing and fetching, for the tests in this folder."""

import io
import zipfile
from pathlib import Path
from urllib.request import urlopen

REQUEST = {
    "package": "kz-labour-code",
    "predicate": "feeding_break_too_short",
    "args": ["aigul", "works"],
    "legalTime": "2026-09-01",
    "facts": [
        {"predicate": "children_under_eighteen_months", "args": ["aigul", 1]},
        {"predicate": "child_feeding_break_minutes", "args": ["aigul", "works", 25]},
    ],
}


def publish(daemon, question: str) -> dict:
    control = daemon.call("law_ask", REQUEST)["replayControl"]
    calculation = {"id": "break", "label": "The break", "request": REQUEST, "replayControl": control}
    prepared = daemon.call("law_prepare_answer", {"question": question, "calculations": [calculation]})
    return daemon.call("law_publish_answer", {"preparationId": prepared["preparationId"]})


def get(daemon, path: str) -> bytes:
    with urlopen(daemon.url.rstrip("/") + path, timeout=30) as response:
        return response.read()


def unpack_bundle(daemon, publication: dict, folder: Path) -> Path:
    zipfile.ZipFile(io.BytesIO(get(daemon, f"/a/{publication['publicId']}/download"))).extractall(folder)
    return folder
