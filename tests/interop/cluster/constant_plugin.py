"""The smallest plugin, for tests that install one."""

import json


def constant_plugin(path, name):
    """Assembles a plugin with one producer, `name`, that always gives the same answer."""

    def number(value):
        """LEB128 in two bytes, which reads the same signed and unsigned."""
        return bytes([value & 0x7F | 0x80, value >> 7])

    def sized(content):
        return number(len(content)) + content

    def section(kind, *items):
        return bytes([kind]) + sized(number(len(items)) + b"".join(items))

    def output(start, length):
        return sized(b"\x00\x41" + number(start) + b"\x41" + number(length) + b"\x10\x00\x0b")

    producer = {"id": name, "description": "Says its name.", "requestSchema": {"type": "object"}}
    manifest = json.dumps({"abi": 1, "name": name, "version": "1.0.0", "producers": [producer]}).encode()
    answer, view = {"evaluationStatus": "COMPUTED", "value": name}, {"blocks": [{"type": "verdict", "text": name}]}
    reply = json.dumps({"answered": {"result": name, "answer": answer, "view": view}}).encode()
    exports = {b"memory": b"\x02\x00", b"answerd_describe": b"\x00\x01", b"answerd_run": b"\x00\x02"}
    sections = [
        section(1, b"\x60\x02\x7f\x7f\x00", b"\x60\x01\x7f\x00"),  # types
        section(2, sized(b"answerd") + sized(b"output") + b"\x00\x00"),  # imports
        section(3, b"\x01", b"\x01"),  # functions
        section(5, b"\x00\x01"),  # memory
        section(7, *(sized(export) + what for export, what in exports.items())),
        section(10, output(0, len(manifest)), output(len(manifest), len(reply))),  # code
        section(11, b"\x00\x41\x00\x0b" + sized(manifest + reply)),  # data
    ]
    path.write_bytes(b"\x00asm\x01\x00\x00\x00" + b"".join(sections))
    return path
