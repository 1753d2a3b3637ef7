"""From ask to revoke, with the package that openapi-python-client generated."""

import sys

from answerd_client import AuthenticatedClient, models
from answerd_client.api.default import (
    get_bundle,
    get_status,
    law_ask,
    law_prepare_answer,
    law_publish_answer,
    law_revoke_answer,
)

client = AuthenticatedClient(base_url=sys.argv[1], token=sys.argv[2])

request = models.LawAskRequest(
    package="kz-labour-code",
    legal_time="2026-09-01",
    predicate="feeding_break_too_short",
    args=["aigul", "works"],
    facts=[
        models.LawAskRequestFactsItem(predicate="children_under_eighteen_months", args=["aigul", 1]),
        models.LawAskRequestFactsItem(predicate="child_feeding_break_minutes", args=["aigul", "works", 25]),
    ],
)
asked = law_ask.sync(client=client, body=request)
assert isinstance(asked, models.Answered)
assert isinstance(asked.replay_control, models.Control) and isinstance(asked.answer.truth_status, str)
print(asked.answer.evaluation_status.lower(), asked.answer.truth_status.lower())
for block in asked.view.blocks:
    if block.type_ == "verdict":
        print(block.mark)

calculations = [models.HeldCalculation(replay_control=asked.replay_control)]
prepared = law_prepare_answer.sync(
    client=client, body=models.Prepare(question="Is the break too short?", calculations=calculations)
)
assert isinstance(prepared, models.Prepared) and prepared.preparation_id
published = law_publish_answer.sync(
    client=client, body=models.Publish(preparation_id=prepared.preparation_id, ttl_seconds=3600)
)
assert isinstance(published, models.Published) and published.public_id and published.revoke_secret
assert get_bundle.sync_detailed(published.public_id, client=client).content.startswith(b"PK")


def state(public_id: str) -> models.State:
    status = get_status.sync(public_id, client=client)
    assert isinstance(status, models.SignedStatus)
    return status.state


print(state(published.public_id))
law_revoke_answer.sync(
    client=client, body=models.Revoke(public_id=published.public_id, revoke_secret=published.revoke_secret)
)
print(state(published.public_id))

error = law_ask.sync(client=client, body=models.LawAskRequest(package="kz-labour-code", legal_time="2026-09-01"))
assert isinstance(error, models.Error)
print(error.code)
