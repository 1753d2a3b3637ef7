"""What a reader and an operator learn about who vouches."""

import json
import re
from urllib.request import Request, urlopen

from disk.workload import wait_until


def verify(node, target, *flags):
    """Gives the exit code, and the findings about the date by their keys."""
    done = node.attempt("verify", target, *flags)
    return done.returncode, {it["key"]: it.get("values") for it in json.loads(done.stdout)["dating"]}


def once_vouched(node, document, *flags):
    """Waits until its page verifies with these flags, and gives the findings about its date."""
    wait_until(lambda: verify(node, node.url + document.page, *flags)[0] == 0, "somebody to vouch")
    return verify(node, node.url + document.page, *flags)[1]


def metric(node, name):
    """The sum over its labels."""
    with urlopen(
        Request(f"{node.url}/metrics", headers={"Authorization": f"Bearer {node.token}"}), timeout=30
    ) as reply:
        values = re.findall(rf"^answerd_{name}(?:{{.*}})? (\d+)$", reply.read().decode(), re.MULTILINE)
    return sum(map(int, values))
