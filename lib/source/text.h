#ifndef TIA_SOURCE_TEXT_H
#define TIA_SOURCE_TEXT_H

#include <glib.h>

/*
 * A source with "\n" line ends and no BOM. A newline is put first, so that each line follows one.
 */
GString *tia_python_text(const char *source, gsize length);

/* Decodes that text by its coding line, and says whether the grammar reads it as Python does. */
gboolean tia_python_decode(GString *text);

#endif
