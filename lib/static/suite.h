#ifndef TIA_STATIC_SUITE_H
#define TIA_STATIC_SUITE_H

#include "inputs/snapshot.h"

/* What one pytest configuration collects. */
typedef struct {
	char *dir;		/* that holds the configuration */
	gboolean is_configured; /* otherwise these are pytest's defaults */
	GStrv python_files;	/* patterns */
	GStrv skipped_dirs;	/* norecursedirs */
	GStrv addopts;
	GStrv options;		  /* addopts, then the command line */
	GStrv doctest_globs;	  /* patterns */
	GPtrArray *test_paths;	  /* patterns, from the repository's root; empty for all */
	GPtrArray *import_roots;  /* pythonpath, likewise */
	gboolean doctest_modules; /* every module is collected */
} TiaSuite;

/* The configurations of a tree. */
typedef struct TiaSuites TiaSuites;

/* Borrows both arguments. */
TiaSuites *tia_suites_new(const TiaSnapshot *snapshot, json_t *settings);
void tia_suites_free(TiaSuites *suites);

/* The configuration that pytest would find if it started in `dir`. Borrowed. */
const TiaSuite *tia_suites_at(TiaSuites *suites, const char *dir);

/* Whether pytest looks for tests in a file that it comes upon. */
gboolean tia_suite_takes(const TiaSuite *suite, const char *path);
/* Whether it is a file of test functions, and not only of doctests. */
gboolean tia_suite_takes_as_module(const TiaSuite *suite, const char *path);
/* Whether pytest comes upon a file when it starts in `dir` with no paths as arguments. */
gboolean tia_suite_visits(const TiaSuite *suite, const char *dir, const char *path);

#endif
