#include "reply.h"

#include <stdarg.h>

#include "abi.h"

static char buffer[8192];
static unsigned used;

static void put_char(char c) {
  static const char full[] = "the reply does not fit its buffer";
  if (used == sizeof buffer) {
    host_fail(full, sizeof full - 1);
  }
  buffer[used++] = c;
}

static void put_text(const char *text) {
  for (; *text; text++) {
    put_char(*text);
  }
}

static void put_number(unsigned number) {
  if (number >= 10) {
    put_number(number / 10);
  }
  put_char((char)('0' + number % 10));
}

void reply(const char *format, ...) {
  va_list values;
  va_start(values, format);
  for (; *format; format++) {
    if (format[0] == '%' && format[1] == 's') {
      put_text(va_arg(values, const char *));
      format++;
    } else if (format[0] == '%' && format[1] == 'u') {
      put_number(va_arg(values, unsigned));
      format++;
    } else {
      put_char(*format);
    }
  }
  va_end(values);
}

void reply_send(void) { host_output(buffer, used); }
