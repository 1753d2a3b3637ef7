"""The requests that are timed."""

import json
from datetime import date, timedelta

from harness import ROOT, Json

FIRST: Json = json.loads((ROOT / "daemon/demo-question.json").read_text())
LEGAL_TIME = "2026-09-17"


def fact(predicate: str, *arguments: object) -> Json:
    return {"predicate": predicate, "args": list(arguments)}


def question(package: str, kind: str, asked: Json, facts: list[Json]) -> Json:
    return {"package": package, "legalTime": LEGAL_TIME, "kind": kind, **asked, "facts": facts}


def periods(count: int, arxo: bool = False) -> Json:
    """With two facts, whether 14 days end on a day. With more, which periods of a docket end on a day."""
    package, event, length, end = (
        ("de.bgb.fristen@0.1.0", "frist_ereignis", "frist_dauer_tage", "frist_ende")
        if arxo
        else ("de-bgb-periods", "period_event", "period_length", "period_end")
    )
    facts = []
    for file in range(count // 2):
        day, days = date(2026, 1, 1) + timedelta((64 + 3 * file) % 360), (14, 21, 30)[file % 3]
        facts += [fact(event, f"file-{file}", str(day)), fact(length, f"file-{file}", f"{days} calendar_day")]
    kind, which = ("truth", "file-0") if count == 2 else ("collect", "?file")
    context = {"timezone": "Europe/Berlin", "deadlinePolicy": "urn:de:corpus:clir:bgb-fristen#BGB_FRISTEN_TAG"}
    return question(package, kind, fact(end, which, "2026-03-20"), facts) | ({"context": context} if arxo else {})


def canons() -> dict[str, Json]:
    """One question for each of Arxo's canons."""
    policy = [
        fact("standard_contract", "policy"),
        fact("insured_kind_of", "policy", "NaturalPerson"),
        fact("insured_age_years", "policy", 41),
        fact("driving_experience_years", "policy", 12),
        fact("registration_territory", "policy", "Almaty"),
        fact("territory_basis", "policy", "CityOfOblastSignificance"),
        fact("territory_adjustment_coefficient", "policy", "1.00"),
        fact("vehicle_type_of", "policy", "PassengerCar"),
        fact("vehicle_operation_term_years", "policy", 3),
        fact("raschet_bonus_malus_dogovora", "policy", "class"),
        fact("nepreryvnogo_strakhovaniya_270_dney_v_baze_net", "class"),
        fact("age-experience-coefficient_input", 41, 12),
        fact("operation-term-coefficient_input", 3),
    ]
    principles, no_law = fact("principles_may_be_applied", "lease"), fact("no_law_chosen", "lease")
    return {
        "German": periods(2, arxo=True),
        "Kazakh": question("kz.corpus.ogpovts@0.1.0", "collect", fact("premium_payable", "policy", "?sum"), policy),
        "UNIDROIT": question("unidroit.picc@0.1.0", "truth", principles, [no_law]),
    }


def finit(cases: int) -> Json:
    return {
        "package": "kz-labour-code",
        "legalTime": LEGAL_TIME,
        "facts": feeding_break("?children", "?minutes"),
        "ranges": [{"name": "children", "from": 1, "to": 10}, {"name": "minutes", "from": 60, "to": 59 + cases // 10}],
        "property": {"holds": "never", **fact("feeding_break_too_short", "aigul", "works")},
    }


def draft_impact(cases: int) -> Json:
    rule = (
        "rule feeding_break_one_child if children_under_eighteen_months(employee, 1) and "
        "child_feeding_break_minutes(employee, employer, minutes) "
        "then feeding_break_too_short(employee, employer) exactly when minutes < 45"
    )
    return {
        "package": "kz-labour-code",
        "draft": {"from": "2027-01-01", "replace": [rule]},
        "question": fact("feeding_break_too_short", "aigul", "works"),
        "cases": [{"id": f"case {case}", "facts": feeding_break(1 + case % 3, case % 91)} for case in range(cases)],
    }


def feeding_break(children: int | str, minutes: int | str) -> list[Json]:
    return [
        fact("children_under_eighteen_months", "aigul", children),
        fact("child_feeding_break_minutes", "aigul", "works", minutes),
    ]
