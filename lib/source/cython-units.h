#ifndef TIA_SOURCE_CYTHON_UNITS_H
#define TIA_SOURCE_CYTHON_UNITS_H

#include "base/digest.h"

/* A function, a method, a class without its methods, or a statement of a Cython source. */
typedef struct {
	char *label;	  /* "f", "Class" or "Class.method"; "" for a statement */
	GPtrArray *binds; /* "name" for a global, ".name" for a method */
	GHashTable *uses; /* the words in it; ".word" where one follows a dot */
	guint first_line;
	guint last_line;
	TiaDigest digest; /* comments and line breaks aside */
	gboolean has_call;
	gboolean is_global; /* it can matter to a test that neither runs nor names it */
} TiaCythonUnit;

/* TiaCythonUnit in source order: a class comes before its methods. */
GPtrArray *tia_cython_units(const char *source, gsize length);

#endif
