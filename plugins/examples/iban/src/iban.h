// The rules of ISO 13616, with no JSON in them.
#pragma once

#include <stdbool.h>

enum { IBAN_HEAD = 4, IBAN_MAX = 34 }; // The head is the country code and the check digits.

// Two capital letters, two digits, and then 1 to 30 capital letters or digits.
typedef struct {
  char text[IBAN_MAX + 1];
  unsigned length;
} Iban;

typedef enum { VALID, WRONG_LENGTH, WRONG_CHECK_DIGITS, UNKNOWN_COUNTRY } Verdict;

typedef struct {
  char country[3];
  char check_digits[3];
  char rearranged[IBAN_MAX + 1];
  char number[2 * IBAN_MAX + 1];
  unsigned expected_length; // 0 for an unknown country
  unsigned remainder;
  bool check_digits_in_range;
  Verdict verdict;
} Check;

// Fills a zeroed `check` with the verdict and the working.
void iban_check(const Iban *iban, Check *check);

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
