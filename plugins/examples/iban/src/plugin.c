// The two steps that the host calls.
#include "abi.h"
#include "iban.h"
#include "reply.h"
#include "request.h"
#include "view.h"

static const char DESCRIPTION[] = JSON({
  "abi": 1, "name": "iban", "version": "0.1.0",
  "producers": [{
    "id": "iban_check",
    "description": "Checks an IBAN's length and mod-97 check digits (ISO 13616), but not that the account exists.",
    "requestSchema": {
      "type": "object", "required": ["iban"], "additionalProperties": false,
      "properties": {"iban": {"type": "string", "description": "As typed: spaces, hyphens and lower case are fine."}}
    }
  }]
});

static const char *const VERDICTS[] = {
    [VALID] = "valid",
    [WRONG_LENGTH] = "wrong_length",
    [WRONG_CHECK_DIGITS] = "wrong_check_digits",
    [UNKNOWN_COUNTRY] = "unknown_country",
};

static void write_result(const Iban *iban, const Check *check) {
  reply("{\"verdict\":\"%s\",\"iban\":\"%s\",\"country\":\"%s\",\"length\":%u,", VERDICTS[check->verdict], iban->text,
        check->country, iban->length);
  if (check->expected_length) {
    reply("\"expectedLength\":%u,", check->expected_length);
  }
  reply("\"remainder\":%u}", check->remainder);
}

static void write_answered(const Iban *iban, const Check *check) {
  reply("{\"answered\":{\"result\":");
  write_result(iban, check);
  reply(",\"answer\":{\"evaluationStatus\":\"COMPUTED\",\"value\":\"%s\"},\"view\":", VERDICTS[check->verdict]);
  view_write(iban, check);
  reply("}}");
}

EXPORT("answerd_describe") void describe(unsigned length) {
  (void)length;
  host_output(DESCRIPTION, sizeof DESCRIPTION - 1);
}

EXPORT("answerd_run") void run(unsigned length) {
  // Every run has a fresh instance, so these start as zeros.
  static Iban iban;
  static Check check;

  const char *problem = request_read(length, &iban);
  if (problem) {
    reply(JSON({"refused": {"code": "INVALID_INPUT", "path": "iban", "message": "%s"}}), problem);
  } else {
    iban_check(&iban, &check);
    write_answered(&iban, &check);
  }
  reply_send();
}
