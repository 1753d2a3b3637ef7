// Builds a step's reply. Nothing is escaped, so pass only literals and text known to be letters, digits and spaces.
#pragma once

// Turns JSON written in place into a string literal. A macro that it names is not expanded.
#define JSON(...) #__VA_ARGS__

// Appends text, in which %s takes a string and %u an unsigned number.
__attribute__((format(printf, 1, 2))) void reply(const char *format, ...);

// Hands what was appended to the host.
void reply_send(void);
