// How long each country's IBANs are.
#pragma once

#define COUNTRIES_SOURCE "release 101 of the SWIFT IBAN Registry"

// The length for a two-letter code in upper case, or 0 when the table does not list it.
unsigned country_length(const char *code);
