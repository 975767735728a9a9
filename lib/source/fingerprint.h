#ifndef TIA_SOURCE_FINGERPRINT_H
#define TIA_SOURCE_FINGERPRINT_H

#include "source/outline.h"
#include "source/syntax.h"

/*
 * Fills in the fingerprints of a statement or a definition (with its decorators). They ignore
 * comments, layout, quote style, redundant parentheses and trailing commas, and leave out what
 * belongs to the units nested in it.
 */
void tia_fingerprint(const TiaNode *node, TiaShape *shape);

#endif
