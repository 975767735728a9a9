#ifndef TIA_COVERAGE_GUARDS_H
#define TIA_COVERAGE_GUARDS_H

#include "coverage/coverage.h"
#include "coverage/patch.h"
#include "inputs/project.h"
#include "map/map.h"
#include "static/graph.h"

/*
 * The tests that guard a piece of code, which are those that run it. The answer comes from a report
 * that names tests, else from the recorded map, else from names and imports. Each is loaded only
 * when it is needed.
 */
typedef struct TiaGuards TiaGuards;

/* For the newer end of `patch`. Borrows its arguments; `coverage` may be NULL. */
TiaGuards *tia_guards_new(TiaProject *project, const TiaPatch *patch, const TiaCoverage *coverage);
void tia_guards_free(TiaGuards *guards);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaGuards, tia_guards_free)

/* These are borrowed, and may be NULL. */
const TiaMap *tia_guards_map(TiaGuards *guards);
const TiaGraph *tia_guards_graph(TiaGuards *guards);
const TiaOutline *tia_guards_outline(TiaGuards *guards, const char *path);

/* The arrays hold strings of their own, those of a test file named after `path` first. */

/* The tests that were seen to run these lines, or the functions that hold them. */
GPtrArray *tia_guards_of_lines(TiaGuards *guards, const char *path, guint first, guint last);
/* The tests that were seen to run or read any of a file. */
GPtrArray *tia_guards_of_file(TiaGuards *guards, const char *path);
/* A few tests, or test files, that come nearest to running a line. */
GPtrArray *tia_guards_near_line(TiaGuards *guards, const char *path, guint line);

/* Whether a test, or its file, is named after a source: test_x.py or x.spec.ts for x.*. */
gboolean tia_test_is_named_after(const char *test, const char *path);

#endif
