"""A plugin whose producer `spin` answers a short request and never finishes a long one.

The bundled producers all stop at a step budget of their own, so a test could not tell cancelling from waiting. It is
assembled here, since it is too small to be worth a compiler.
"""

import json

QUICK = {}
ENDLESS = {"padding": "x" * 1000}

PRODUCER = {
    "id": "spin",
    "description": "Never finishes a long request.",
    "requestSchema": {"type": "object", "properties": {"padding": {"type": "string"}}},
}
MANIFEST = {"abi": 1, "name": "spinner", "version": "1.0.0", "producers": [PRODUCER]}
ANSWER = {"result": 0, "answer": {"evaluationStatus": "COMPUTED", "value": 0}, "view": {"blocks": []}}

TYPES, IMPORTS, FUNCTIONS, MEMORIES, EXPORTS, CODE, DATA = 1, 2, 3, 5, 7, 10, 11
LOOP, END, BR_IF, CALL, LOCAL_GET, I32_CONST, I32_GT_U, VOID = 0x03, 0x0B, 0x0D, 0x10, 0x20, 0x41, 0x4B, 0x40


def assemble():
    manifest, answer = json.dumps(MANIFEST).encode(), json.dumps({"answered": ANSWER}).encode()
    spin_if_long = bytes([LOOP, VOID, LOCAL_GET, 0, I32_CONST, *number(500), I32_GT_U, BR_IF, 0, END])
    bodies = [output(0, len(manifest)), spin_if_long + output(len(manifest), len(answer))]
    exports = {b"memory": b"\x02\x00", b"answerd_describe": b"\x00\x01", b"answerd_run": b"\x00\x02"}
    sections = {
        TYPES: [b"\x60\x02\x7f\x7f\x00", b"\x60\x01\x7f\x00"],  # (i32, i32) -> () and (i32) -> ()
        IMPORTS: [sized(b"answerd") + sized(b"output") + b"\x00\x00"],
        FUNCTIONS: [b"\x01", b"\x01"],
        MEMORIES: [b"\x00\x01"],
        EXPORTS: [sized(name) + what for name, what in exports.items()],
        CODE: [sized(b"\x00" + body + bytes([END])) for body in bodies],
        DATA: [bytes([0, I32_CONST, 0, END]) + sized(manifest + answer)],
    }
    return b"\0asm\x01\0\0\0" + b"".join(
        bytes([kind]) + sized(number(len(items)) + b"".join(items)) for kind, items in sections.items()
    )


def output(start, length):
    return bytes([I32_CONST, *number(start), I32_CONST, *number(length), CALL, 0])


def sized(content):
    return number(len(content)) + content


def number(value):
    """LEB128 in two bytes, which reads the same signed and unsigned below 8192."""
    return bytes([value & 0x7F | 0x80, value >> 7])
