"""Seeded `law_ask` requests for a canon, made from its own rules so that many of them fire."""

import json
import random
from datetime import date, timedelta
from importlib.resources import files
from typing import NamedTuple

STANDARD = "urn:law:std#"
# The last three lie outside some of the editions.
LEGAL_TIMES = ["2026-09-17"] * 8 + ["2026-12-31", "2026-03-01", "2010-01-01", "2031-03-01"]


class Canon(NamedTuple):
    name: str
    module: str
    currency: str
    has_calendar: bool


CANONS = [
    Canon("de.bgb.fristen@0.1.0", "arxo_canon_bgb_fristen", "EUR", has_calendar=True),
    Canon("kz.corpus.ogpovts@0.1.0", "arxo_canon_ogpo_vts", "KZT", has_calendar=False),
    Canon("unidroit.picc@0.1.0", "arxo_canon_unidroit_picc", "CHF", has_calendar=False),
]


class Questions:
    def __init__(self, canon):
        self.canon = canon
        self.random = random.Random(canon.name)
        root = files(canon.module)
        nodes = read_nodes(root / "package.lawir.json")
        imports = root / "imports"
        imported = [node for path in imports.iterdir() for node in read_nodes(path)] if imports.is_dir() else []
        self.variants = {node["id"]: node["variants"] for node in imported + nodes if "variants" in node}
        self.relations = {node["id"]: node for node in nodes if node.get("symbolKind") == "relation"}
        self.policies = [node["id"] for node in nodes if node["kind"] == "deadline_policy"]
        rules = [node for node in nodes if node["kind"] == "rule"]
        self.conclusions = [rule for rule in rules if rule["head"].get("predicate") in self.relations]
        self.norms = [rule for rule in rules if "predicate" not in rule["head"]]

    def request(self, kind):
        rule = self.random.choice(self.norms if kind == "positions" else self.conclusions)
        bindings = {}
        return {
            "kind": kind,
            "package": self.canon.name,
            "legalTime": self.random.choice(LEGAL_TIMES),
            "context": self.context(),
            "facts": self.facts(rule, bindings),
            **self.query(kind, rule, bindings),
        }

    def context(self):
        context = {}
        if self.chance(0.7):
            context["timezone"] = self.random.choice(["Europe/Berlin", "Asia/Almaty", "UTC"])
        if self.policies and self.chance(0.9):
            context["deadlinePolicy"] = self.random.choice(self.policies)
        return context

    def facts(self, rule, bindings):
        """The rule's premises, a few of them left out, denied or disputed, among unrelated facts."""
        facts = []
        for literal in literals(rule["body"]):
            if literal["predicate"] not in self.relations or self.chance(0.08):
                continue
            negated = (literal["polarity"] == "negative") != self.chance(0.05)
            facts.append(self.atom(literal, bindings) | {"negated": negated})
            if self.chance(0.05):
                facts.append(facts[-1] | {"negated": not negated})
        # Past nine facts, the order of their ids as strings is not their order as numbers.
        for relation in self.random.sample(list(self.relations.values()), self.random.choice([0, 0, 1, 2, 12])):
            arguments = [self.value(parameter["type"]["name"]) for parameter in relation["parameters"]]
            facts.append({"predicate": relation["name"], "args": arguments})
        self.random.shuffle(facts)
        return facts

    def query(self, kind, rule, bindings):
        if kind == "positions":
            return {}
        if kind == "calc":
            return {"term": self.term()}
        if kind == "deadline":
            unit = self.random.choice(["calendar_day", "business_day"])
            return {"deadline": {"date": self.day(), "days": self.random.randint(1, 45), "unit": unit}}
        atom = self.atom(rule["head"], bindings)
        if kind == "collect":
            if not atom["args"]:
                return self.query(kind, self.random.choice(self.conclusions), bindings)
            atom["args"][-1] = "?wanted"
        return atom

    def atom(self, literal, bindings):
        relation = self.relations[literal["predicate"]]
        pairs = zip(literal["args"], relation["parameters"], strict=True)
        arguments = [self.argument(term, parameter["type"]["name"], bindings) for term, parameter in pairs]
        return {"predicate": relation["name"], "args": arguments}

    def argument(self, term, type_name, bindings):
        if term["kind"] == "var":
            return bindings.setdefault((term["var"], type_name), self.value(type_name))
        if term["kind"] == "const_ref" and local(term["id"]) in self.variants.get(type_name, []):
            return local(term["id"])
        return self.value(type_name)

    def value(self, type_name):
        if type_name in self.variants:
            return self.random.choice(self.variants[type_name])
        if not type_name.startswith(STANDARD):
            return self.random.choice(["first", "second", "Әлия", "urn:example:third"]) + f"-{local(type_name)}"
        makers = {
            "Boolean": lambda: self.chance(0.5),
            "Date": self.day,
            "Decimal": self.decimal,
            "Integer": lambda: self.random.randint(0, 70),
            "Money": lambda: f"{self.decimal()} {self.canon.currency}",
            "Quantity": lambda: f"{self.random.randint(1, 30)} calendar_{self.random.choice(['day', 'month'])}",
            "Text": lambda: self.random.choice(["plain", 'Müller & "Söhne"', "«Бағалау» ЖШС"]),
        }
        return makers[local(type_name)]()

    def term(self):
        type_name = self.random.choice(["Date", "Decimal", "Money"])
        left, right = self.constant(type_name), self.constant(type_name)
        if type_name == "Date":
            return {"kind": "call", "function": f"{STANDARD}days_between", "args": [left, right]}
        operators = ["add", "sub"] if type_name == "Money" else ["add", "sub", "mul", "div"]
        return {"kind": "binary", "op": self.random.choice(operators), "left": left, "right": right}

    def constant(self, type_name):
        value, *currency = self.value(STANDARD + type_name).split()
        constant = {"kind": "value", "type": {"name": STANDARD + type_name}, "value": value}
        return constant | ({"currency": currency[0]} if currency else {})

    def day(self):
        return (date(2026, 1, 1) + timedelta(days=self.random.randrange(365))).isoformat()

    def decimal(self):
        return f"{self.random.randint(0, 900_000)}{self.random.choice(['', '', '.5', '.50', '.00', '.07'])}"

    def chance(self, probability):
        return self.random.random() < probability


def read_nodes(path):
    return json.loads(path.read_bytes())["nodes"]


def literals(formula):
    if isinstance(formula, dict) and formula.get("kind") == "literal":
        yield formula
    elif isinstance(formula, dict | list):
        for part in formula.values() if isinstance(formula, dict) else formula:
            yield from literals(part)


def local(name):
    return name.rpartition("#")[2]
