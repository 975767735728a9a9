#ifndef TIA_STATIC_OPTIONS_H
#define TIA_STATIC_OPTIONS_H

/* What shapes a plan from the code. */

#include <glib.h>

/* How far a change is followed. */
typedef enum {
	TIA_LEVEL_MODULE,  /* to the test files that reach it */
	TIA_LEVEL_PACKAGE, /* to the tests of its package and of those that depend on that */
	TIA_LEVEL_PATH,	   /* to the tests of its package */
} TiaLevel;

/* What a plan chooses from. */
typedef enum {
	TIA_SUBJECT_SUITE,	/* the test files that tia.command comes upon */
	TIA_SUBJECT_PACKAGES,	/* those of every package, wherever pytest has to start for them */
	TIA_SUBJECT_BENCHMARKS, /* ASV's */
} TiaSubject;

typedef struct {
	TiaLevel level;
	TiaSubject subject;
	const char *const *source_roots; /* relative to the repository's root; may be NULL */
} TiaInferOptions;

/* Reads the value of --level or tia.level. Fails with a TIA_ERROR_USAGE. */
gboolean tia_level_parse(const char *name, TiaLevel *chosen, GError **error);

#endif
