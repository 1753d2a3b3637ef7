#include "iban.h"

#include "countries.h"

static void move_head_to_end(const Iban *iban, char *to) {
  for (unsigned i = 0; i < iban->length; i++) {
    to[i] = iban->text[(i + IBAN_HEAD) % iban->length];
  }
}

static void letters_to_digits(const char *from, char *to) {
  for (; *from; from++) {
    if (is_digit(*from)) {
      *to++ = *from;
    } else {
      int value = *from - 'A' + 10;
      *to++ = (char)('0' + value / 10);
      *to++ = (char)('0' + value % 10);
    }
  }
}

static unsigned mod_97(const char *digits) {
  unsigned remainder = 0;
  for (; *digits; digits++) {
    remainder = (remainder * 10 + (unsigned)(*digits - '0')) % 97;
  }
  return remainder;
}

static Verdict judge(const Iban *iban, const Check *check) {
  if (check->expected_length && check->expected_length != iban->length) {
    return WRONG_LENGTH;
  }
  if (check->remainder != 1 || !check->check_digits_in_range) {
    return WRONG_CHECK_DIGITS;
  }
  return check->expected_length ? VALID : UNKNOWN_COUNTRY;
}

void iban_check(const Iban *iban, Check *check) {
  for (unsigned i = 0; i < 2; i++) {
    check->country[i] = iban->text[i];
    check->check_digits[i] = iban->text[2 + i];
  }
  check->expected_length = country_length(check->country);

  // Check digits are made as 98 minus a remainder. 00, 01 and 99 never arise, but divide like 97, 98 and 02.
  int digits = (iban->text[2] - '0') * 10 + (iban->text[3] - '0');
  check->check_digits_in_range = digits >= 2 && digits <= 98;

  move_head_to_end(iban, check->rearranged);
  letters_to_digits(check->rearranged, check->number);
  check->remainder = mod_97(check->number);
  check->verdict = judge(iban, check);
}
