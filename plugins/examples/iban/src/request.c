// The input is canonical JSON, so a good request has one spelling, and matching it takes the place of a parser.
#include "request.h"

#include <stddef.h>

#include "abi.h"

#define EXAMPLE "GB82 WEST 1234 5698 7654 32"
#define WRONG_SHAPE "The request to iban_check has one field, the string iban, such as " EXAMPLE "."
#define TOO_LONG "This is no IBAN: it is too long. An IBAN has at most 34 letters and digits."

// As canonical JSON spells them. The last three are the no-break, thin and narrow no-break spaces of pasted text.
static const char *const SEPARATORS[] = {" ", "-", "\\t", "\\n", "\\r", "\u00a0", "\u2009", "\u202f"};

static char upper(char c) { return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c); }

// Moves `*at` past `text` if that comes next.
static bool skip(const char **at, const char *text) {
  const char *next = *at;
  for (; *text; text++, next++) {
    if (*next != *text) {
      return false;
    }
  }
  *at = next;
  return true;
}

static void skip_separators(const char **at) {
  for (unsigned i = 0; i < sizeof SEPARATORS / sizeof SEPARATORS[0];) {
    i = skip(at, SEPARATORS[i]) ? 0 : i + 1;
  }
}

// No IBAN starts with this word, because its third character is a digit.
static void skip_label(const char **at) {
  skip_separators(at);
  if (skip(at, "IBAN") || skip(at, "Iban") || skip(at, "iban")) {
    skip_separators(at);
    skip(at, ":");
  }
}

// Stops at the quotation mark that closes the string.
static const char *read_characters(const char **at, Iban *iban) {
  for (skip_separators(at); **at != '"'; skip_separators(at)) {
    char c = upper(*(*at)++);
    if (!is_capital(c) && !is_digit(c)) {
      return "This is no IBAN: it may hold only the letters A to Z and digits, with spaces or hyphens between them.";
    }
    if (iban->length == IBAN_MAX) {
      return TOO_LONG;
    }
    iban->text[iban->length++] = c;
  }
  return NULL;
}

static const char *check_form(const Iban *iban) {
  const char *text = iban->text;
  if (!is_capital(text[0]) || !is_capital(text[1]) || !is_digit(text[2]) || !is_digit(text[3])) {
    return "This is no IBAN: one starts with two letters for the country and two check digits, as in " EXAMPLE ".";
  }
  if (iban->length == IBAN_HEAD) {
    return "This is no IBAN: the account number after the country and the check digits is missing.";
  }
  return NULL;
}

const char *request_read(unsigned length, Iban *iban) {
  static char input[1024]; // One byte always stays NUL, which ends every scan.
  if (length >= sizeof input) {
    return TOO_LONG;
  }
  host_input(input);

  const char *at = input;
  if (!skip(&at, "{\"producer\":\"iban_check\",\"request\":{\"iban\":\"")) {
    return WRONG_SHAPE;
  }
  skip_label(&at);
  const char *problem = read_characters(&at, iban);
  if (problem) {
    return problem;
  }
  return skip(&at, "\"}}") ? check_form(iban) : WRONG_SHAPE;
}
