"""A real witness on loopback: `litewitness`, with its key in an `ssh-agent` of its own."""

import re
import shutil
import signal
from urllib.request import urlopen

from cluster.services import HOST, Server, free_ports, run


class Witness(Server):
    def __init__(self, folder, name):
        folder.mkdir()
        super().__init__(folder / "witness.log")
        self.name, self.folder = name, folder
        self.address = f"{HOST}:{free_ports(1)[0]}"
        self.agent = Server(folder / "agent.log")

        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        self.fingerprint = run("ssh-keygen", "-l", "-f", folder / "key").split()[1]
        add_key = ("env", f"SSH_AUTH_SOCK={folder / 'agent'}", "ssh-add", folder / "key")
        self.agent.launch(["ssh-agent", "-D", "-a", "agent"], lambda: run(*add_key))
        self.start()

    def start(self):
        flags = ["-name", self.name, "-key", self.fingerprint, "-ssh-agent", "agent", "-listen", self.address]
        self.launch([shutil.which("litewitness"), "-db", "witness.db", *flags], self.page)

    def stop(self):
        self.end(signal.SIGKILL)

    def close(self):
        self.stop()
        self.agent.end(signal.SIGKILL)

    def page(self):
        with urlopen(f"http://{self.address}/", timeout=30) as reply:
            return reply.read().decode()

    def line(self):
        """For a policy, with the key as the witness itself writes it."""
        key = re.search(rf"{re.escape(self.name)}\+\w{{8}}\+[\w+/]{{44}}", self.log.read_text())[0]
        return f"witness {self.name} {key} http://{self.address}\n"

    def learn(self, node):
        """What its operator does when a log asks to be witnessed."""
        shown = node.cli("key", "witness")
        log = ("-db", self.folder / "witness.db", "-origin", shown["origin"])
        if shown["origin"] not in run("witnessctl", "list-logs", *log[:2]):
            run("witnessctl", "add-log", *log)
        run("witnessctl", "add-key", *log, "-key", shown["verifierKey"])
        return shown["verifierKey"]

    def forget(self, key):
        run("witnessctl", "del-key", "-db", self.folder / "witness.db", "-origin", key.partition("+")[0], "-key", key)


def write_policy(path, *witnesses):
    """All of them are needed."""
    names = " ".join(witness.name for witness in witnesses)
    path.write_text("".join(witness.line() for witness in witnesses) + f"group these all {names}\nquorum these\n")
    return str(path)
