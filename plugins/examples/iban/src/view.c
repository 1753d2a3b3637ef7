#include "view.h"

#include "countries.h"
#include "reply.h"

static const char *mark(bool passed) { return passed ? "yes" : "no"; }

// The printed form: groups of four.
static void write_grouped(const Iban *iban) {
  for (unsigned i = 0; i < iban->length; i++) {
    const char character[] = {iban->text[i], '\0'};
    reply("%s%s", i > 0 && i % 4 == 0 ? " " : "", character);
  }
}

static void write_verdict(const Iban *iban, const Check *check) {
  reply("{\"type\":\"verdict\",\"text\":\"");
  write_grouped(iban);
  switch (check->verdict) {
  case VALID:
    reply(" has the right length and check digits for an IBAN.");
    break;
  case WRONG_LENGTH:
    reply(" is not a valid IBAN: it has %u characters, and those of %s have %u.", iban->length, check->country,
          check->expected_length);
    break;
  case WRONG_CHECK_DIGITS:
    reply(" is not a valid IBAN: its check digits do not match the rest.");
    break;
  case UNKNOWN_COUNTRY:
    reply(" has matching check digits, but %s is not a known IBAN country.", check->country);
    break;
  }
  reply("\",\"mark\":\"%s\"}", check->verdict == UNKNOWN_COUNTRY ? "unknown" : mark(check->verdict == VALID));
}

static void write_length_step(const Iban *iban, const Check *check) {
  if (check->expected_length) {
    reply(JSON({"text": "IBANs of %s have %u characters, and this has %u.", "mark": "%s"}), check->country,
          check->expected_length, iban->length, mark(check->expected_length == iban->length));
  } else {
    reply(JSON({"text": "No length is known for %s, so these %u characters may be too many or too few.",
                "mark": "unknown"}),
          check->country, iban->length);
  }
}

static void write_steps(const Iban *iban, const Check *check) {
  reply("{\"type\":\"steps\",\"title\":\"The checks of ISO 13616\",\"items\":[");
  reply(JSON({"text": "In capitals and without separators, it is %s."},), iban->text);
  write_length_step(iban, check);
  reply(JSON(,{"text": "Check digits run from 02 to 98, and these are %s.", "mark": "%s"}), check->check_digits,
        mark(check->check_digits_in_range));
  reply(JSON(,{"text": "Moving the first four characters to the end gives %s."}), check->rearranged);
  reply(JSON(,{"text": "Writing A as 10, B as 11 and so on gives %s."}), check->number);
  reply(JSON(,{"text": "Dividing by 97 must leave 1, and it leaves %u.", "mark": "%s"}), check->remainder,
        mark(check->remainder == 1));
  reply("]}");
}

void view_write(const Iban *iban, const Check *check) {
  reply("{\"language\":\"en\",\"blocks\":[");
  write_verdict(iban, check);
  reply(",");
  write_steps(iban, check);
  if (!check->expected_length) {
    reply(JSON(,{"type": "notice", "code": "UNKNOWN_COUNTRY",
                 "text": "%s is not in %s. It may be mistyped, newer, or in use outside the registry."}),
          check->country, COUNTRIES_SOURCE);
  }
  reply(JSON(,{"type": "text", "text": "Lengths follow %s. %s"}), COUNTRIES_SOURCE,
        "Not checked: whether the account exists, whose it is, and the country's own rules for account numbers.");
  reply("]}");
}
