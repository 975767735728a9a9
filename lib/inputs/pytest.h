#ifndef TIA_INPUTS_PYTEST_H
#define TIA_INPUTS_PYTEST_H

/* What git tia knows of pytest: its exit codes, its options and its files of settings. */

#include <glib.h>

enum {
	TIA_PYTEST_FAILED = 1,
	TIA_PYTEST_INTERRUPTED = 2,
	TIA_PYTEST_USAGE = 4,
	TIA_PYTEST_NO_TESTS = 5,
};

/* Whether nothing failed, also because there was nothing to run. */
static inline gboolean tia_pytest_is_green(int status)
{
	return !status || status == TIA_PYTEST_NO_TESTS;
}

/* Whether the status is the verdict of tests that ran. */
static inline gboolean tia_pytest_has_tested(int status)
{
	return status <= TIA_PYTEST_FAILED;
}

typedef enum {
	TIA_OPTION_TAKES_VALUE = 1 << 0,
	TIA_OPTION_MAY_TAKE_VALUE = 1 << 1,
	TIA_OPTION_FILTERS = 1 << 2,  /* it deselects tests, as -k does */
	TIA_OPTION_NARROWS = 1 << 3,  /* it keeps files from being collected */
	TIA_OPTION_STOPS = 1 << 4,    /* pytest may end before its last test */
	TIA_OPTION_COUNTS = 1 << 5,   /* it can change the outcome of a test */
	TIA_OPTION_JUDGES = 1 << 6,   /* it can change only pytest's exit code */
	TIA_OPTION_CAPTURES = 1 << 7, /* only a test that uses its streams can tell */
	TIA_OPTION_UNKNOWN = TIA_OPTION_COUNTS | TIA_OPTION_MAY_TAKE_VALUE,
} TiaOptionTraits;

/* The TiaOptionTraits of a name like "-k" or "--maxfail", a common plugin's included. */
guint tia_pytest_option_traits(const char *name);
/* Each value that `words` give to an option. */
GStrv tia_pytest_option_values(char *const *words, const char *name);
/* Those of `words` that decide which tests there are, and how they are imported. */
GStrv tia_pytest_collection_options(char *const *words);
gboolean tia_pytest_has_doctest_modules(char *const *words);
/* The patterns of the text files that pytest searches for doctests. */
GStrv tia_pytest_doctest_globs(char *const *words);

/* The defaults of two settings. */
#define TIA_PYTEST_PYTHON_FILES "test_*.py *_test.py"
#define TIA_PYTEST_NORECURSEDIRS "*.egg .* _darcs build CVS dist node_modules venv {arch}"

/* A place in a folder where pytest looks for its settings. */
typedef struct {
	const char *file;    /* NULL ends the list */
	const char *section; /* nested tables are joined by "/" */
	gboolean counts_when_empty;
} TiaPytestPlace;

/* In the order in which pytest tries them. */
extern const TiaPytestPlace tia_pytest_places[];
/* The names of their files, sorted. */
extern const char *const tia_pytest_files[];

#endif
