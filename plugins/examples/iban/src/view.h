// What a reader sees.
#pragma once

#include "iban.h"

// Appends the view to the reply.
void view_write(const Iban *iban, const Check *check);
