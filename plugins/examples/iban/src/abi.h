// The part of docs/abi.md that this plugin uses.
#pragma once

#define IMPORT(name) __attribute__((import_module("answerd"), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

IMPORT("input") void host_input(char *to);
IMPORT("output") void host_output(const char *from, unsigned length);
IMPORT("fail") _Noreturn void host_fail(const char *from, unsigned length);
