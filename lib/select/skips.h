#ifndef TIA_SELECT_SKIPS_H
#define TIA_SELECT_SKIPS_H

#include "select/program.h"

/* What decided that a test is skipped or expected to fail, as the recorder has seen it. */
typedef enum {
	TIA_SKIP_BY_MARK,    /* a mark or decorator in the source, before any of the test ran */
	TIA_SKIP_BY_HOOK,    /* a mark that was added after collection */
	TIA_SKIP_BY_OUTCOME, /* a failed import, or an xfail that lets any outcome pass */
	TIA_SKIP_BY_CODE,    /* anything that ran for the test */
} TiaSkipKind;

/* Tells the skips whose causes are all observed from those that have to be tried again. */
typedef struct TiaSkips TiaSkips;

/* Borrows its arguments. The map has just been recorded with these inputs. */
TiaSkips *tia_skips_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings);
void tia_skips_free(TiaSkips *skips);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSkips, tia_skips_free)

/* `function` is the set that holds the test's own function, if it has one. */
gboolean tia_skip_of_test_stands(TiaSkips *skips, const TiaTest *test, TiaSkipKind kind,
				 TiaSetId function);
/* For a file whose import ended in a skip at that line, or with 0 in another file. */
gboolean tia_skip_of_file_stands(TiaSkips *skips, const TiaFile *file, TiaSkipKind kind,
				 guint line);
/* A hook may deselect the tests of a service that it has found to be down. */
gboolean tia_deselections_stand(const TiaMap *map);
/* So may collect_ignore or pytest_ignore_collect() their files, of which the map knows nothing. */
gboolean tia_ignored_files_stand(TiaSkips *skips);

#endif
