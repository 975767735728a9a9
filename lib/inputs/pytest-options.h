#ifndef TIA_INPUTS_PYTEST_OPTIONS_H
#define TIA_INPUTS_PYTEST_OPTIONS_H

#include "base/digest.h"
#include "inputs/project.h"

/* The key of TIA_FACT_OPTIONS for `capture`, on which only some tests depend. */
#define TIA_CAPTURE_OPTIONS "capture"

/* What pytest is told by tia.command, PYTEST_ADDOPTS and the user's arguments. */
typedef struct {
	TiaDigest digest;  /* of all that can change an outcome, or which tests there are */
	TiaDigest verdict; /* of those like --cov-fail-under, which only set the exit code; or 0 */
	TiaDigest capture; /* of those like -s; or 0 */
	GPtrArray *values; /* the values in `digest` that .gittia does not give */
	GPtrArray *files;  /* the absolute paths of the @files in tia.command */
	gboolean filters;  /* the user deselects tests, as with -k */
	gboolean has_markers; /* with -m, which overrides the project's own */
	gboolean narrows; /* the user leaves out files, or parts of them, as with --lf or a path */
	gboolean splits_files; /* pytest collects only a part of some file */
	gboolean may_stop;     /* pytest may end before its last test, as with -x */
	GPtrArray *paths;      /* those that the user names, relative to the root */
	GPtrArray *arguments; /* the user's, with those paths as the command's directory has them */
	GPtrArray *counted;   /* those of them that are in `digest` */
} TiaPytestOptions;

TiaPytestOptions *tia_pytest_options_new(const TiaProject *project, const char *const *arguments);
void tia_pytest_options_free(TiaPytestOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPytestOptions, tia_pytest_options_free)

#endif
