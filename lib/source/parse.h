#ifndef TIA_SOURCE_PARSE_H
#define TIA_SOURCE_PARSE_H

#include "source/outline.h"

/*
 * Never fails: a source that does not parse, or is too large or too deeply nested, becomes one
 * opaque unit. Safe to call from many threads.
 */
TiaOutline *tia_outline_parse(const char *source, gsize length);

#endif
