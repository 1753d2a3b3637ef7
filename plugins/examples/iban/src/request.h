// Reads a run's input as an IBAN.
#pragma once

#include "iban.h"

// Fills a zeroed `iban` and returns null, or returns why the input holds no IBAN, escaped for a JSON string.
const char *request_read(unsigned length, Iban *iban);
