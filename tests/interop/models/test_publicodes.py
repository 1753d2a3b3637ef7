"""Published Publicodes models at the default limits, against their engine on Node.js.

The variable NPM_MODELS names a folder with their tarballs, and with a node_modules that has them installed.
"""

import json
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

GROSS = "salarié . contrat . salaire brut"
NET = "salarié . rémunération . net . à payer avant impôt"
COST = "salarié . coût total employeur"
FIRST = {"package": "modele-social", "date": "2026-03-01", "situation": {GROSS: "3000 €/mois"}, "evaluate": [NET]}


@pytest.fixture
def models(daemon):
    daemon.cli("corpus", "add", "--share", *sorted(Path(os.environ["NPM_MODELS"]).glob("*.tgz")))
    return daemon


def test_seeded_situations_give_what_node_gives(models):
    chance = random.Random(19)
    assert_as_on_node(models, [pay_request(chance) for _ in range(200)])

    cars = [
        {
            "package": "betagouv.publicodes-voiture",
            "date": "2026-03-01",
            "situation": {"voiture . motorisation": f"'{engine}'", "voiture . prix d'achat": f"{price} €"},
            "evaluate": ["coûts", "empreinte"],
        }
        for engine in ("thermique", "hybride", "électrique")
        for price in (9000, 31000)
    ]
    assert_as_on_node(models, cars)


def test_rules_that_recurse_deeply_when_asked_alone_give_what_node_gives(models):
    exemptions = "salarié . cotisations . exonérations"
    self_employed = {"dirigeant . régime social": "'indépendant'", "dirigeant . rémunération . totale": "50000 €/an"}
    requests = [
        FIRST | {"evaluate": [COST]},
        FIRST | {"situation": {COST: "4000 €/mois"}},
        FIRST | {"situation": {COST: "4000 €/mois"}, "evaluate": [exemptions]},
        FIRST | {"situation": self_employed | FIRST["situation"], "evaluate": [exemptions]},
    ]
    assert_as_on_node(models, requests)


def test_a_page_has_the_models_own_words_and_all_its_conditions(models):
    asked = models.call("publicodes_evaluate", FIRST)
    answer = asked["answer"]
    assert answer["value"] == {NET: {"value": pytest.approx(2352.8525), "unit": "€/mois"}}
    assert answer["defaults"]["salarié . contrat"]["value"] == "CDI"
    assert "DEFAULTS_USED" in answer["notices"]
    assert "NOT_CHECKED" not in answer["notices"]
    assert "NOT_CHECKED" in models.call("publicodes_evaluate", FIRST | {"date": "2031-01-01"})["answer"]["notices"]

    calculation = {"id": "1", "request": FIRST, "replayControl": asked["replayControl"]}
    prepared = models.call("law_prepare_answer", {"question": "Net pay?", "calculations": [calculation]})
    published = models.call("law_publish_answer", {"preparationId": prepared["preparationId"]})
    verified = models.cli("verify", published["publicUrl"])
    for words in ["Salaire net: 2,352.85 €/mois", "https://www.urssaf.fr/", "licence MIT", *answer["defaults"]]:
        assert words in verified

    # The engine would take each of these, with a warning at most.
    for rule, value in [
        (GROSS, "3000 heures"),
        (GROSS, "3.000,50 €"),
        ("salarié . contrat", "CDX"),
        ("date", "01/2020"),
    ]:
        refusal = models.call("publicodes_evaluate", FIRST | {"situation": {rule: value}})
        assert refusal["path"] == f"situation.{rule}"


def test_each_form_has_a_field_for_all_that_its_answer_asks_for(models):
    forms = models.call("law_forms", {"package": "modele-social"})["forms"]
    assert len(forms) > 10
    for form in forms:
        request = form["request"] | {"date": FIRST["date"], "situation": {}}
        answer = models.call("publicodes_evaluate", request)["answer"]
        fields = {field["id"] for field in form["fields"]}
        assert {*answer.get("needs", []), *answer.get("mayNeed", [])} - fields - set(request["evaluate"]) == set(), (
            form["id"]
        )


def pay_request(chance):
    options = {
        "salarié . contrat": chance.choice(["'CDI'", "'CDD'", "'apprentissage'", "'professionnalisation'"]),
        "salarié . contrat . statut cadre": "oui",
        "salarié . régimes spécifiques . alsace moselle": "oui",
        "salarié . temps de travail . heures supplémentaires": f"{chance.randint(1, 20)} heure/mois",
        "salarié . rémunération . primes . activité . base": f"{chance.randint(1, 900)} €/mois",
        "salarié . rémunération . frais professionnels . titres-restaurant": "oui",
        "entreprise . salariés . effectif": f"{chance.choice([3, 15, 60, 300])} employé",
    }
    situation = {rule: value for rule, value in options.items() if chance.random() < 0.35}
    forwards = chance.choice([[NET], [NET], [NET, COST], [COST]])
    # Now and then the model has to solve for the gross pay.
    given, wanted = (NET, [GROSS]) if chance.random() < 0.03 else (GROSS, forwards)
    situation[given] = f"{chance.randint(120_000, 1_500_000) / 100} €/mois"
    date = f"{chance.randint(2024, 2026)}-{chance.randint(1, 12):02}-01"
    return {"package": "modele-social", "date": date, "situation": situation, "evaluate": wanted}


def assert_as_on_node(daemon, requests):
    command = ["node", Path(__file__).with_name("reference.js"), os.environ["NPM_MODELS"]]
    with ThreadPoolExecutor(2) as pool:
        on_node = pool.submit(subprocess.check_output, command, input=json.dumps(requests).encode())
        replies = list(pool.map(lambda request: daemon.call("publicodes_evaluate", request), requests))

    for request, reply, theirs in zip(requests, replies, json.loads(on_node.result())["answers"], strict=True):
        answer = reply.get("answer", reply)
        assert answer.get("value") == theirs["value"], (request, answer)
        assert all(isinstance(quantity["value"], int | float) for quantity in answer["value"].values()), request
        assert sorted([*answer["defaults"], *answer["missing"]]) == sorted(theirs["unstated"]), request
