#ifndef TIA_INPUTS_SNAPSHOT_H
#define TIA_INPUTS_SNAPSHOT_H

#include "inputs/interpreter.h"
#include "inputs/project.h"
#include "select/inputs.h"

typedef struct TiaCorpus TiaCorpus;

/* The real world: one tree of the project, on this machine. It looks at each thing once. */
typedef struct {
	TiaInputs inputs; /* what planning sees of it */
	TiaProject *project;
	TiaTree *tree;
	char *commit;		     /* whose tree that is, or NULL */
	gboolean is_bare;	     /* what `tree` lacks counts as absent, even if it is on disk */
	TiaTree *work_tree;	     /* where `tree` is not that, and only once it is needed */
	GPtrArray *other_submodules; /* see submodules.h; NULL until it is needed */
	const char *const *pytest_arguments;
	GStrv environment;	     /* as tests get it */
	TiaInterpreter *interpreter; /* NULL until it is needed */
	GError *error;		     /* why the interpreter is unknown, if it is */
	struct TiaCython *cython;    /* see inputs/cython.h; NULL until it is needed */
	GHashTable *observed;	     /* "KIND key" -> TiaDigest */
	GHashTable *outlines;	     /* path -> TiaOutline, or NULL for no file */
	TiaCorpus *corpus;	     /* see spelling.c; NULL until it is needed */
	TiaSurvey survey;	     /* empty until it is needed */
	gboolean was_stopped;	     /* the user has interrupted that */
	gint64 start_time;	     /* in microseconds, from before the tree was listed */
} TiaSnapshot;

/* Takes `tree`, and borrows the rest. `pytest_arguments` may be NULL. */
TiaSnapshot *tia_snapshot_new(TiaProject *project, TiaTree *tree,
			      const char *const *pytest_arguments);
void tia_snapshot_free(TiaSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSnapshot, tia_snapshot_free)

/* The work tree as it is now. */
TiaSnapshot *tia_snapshot_of_work_tree(TiaProject *project, const char *const *pytest_arguments,
				       GError **error);
/* A NULL commit gives the empty tree. */
TiaSnapshot *tia_snapshot_of_commit(TiaProject *project, const char *commit,
				    const char *const *pytest_arguments, GError **error);

/* Borrowed. NULL if tia.command does not answer; `error` then says why. */
const TiaInterpreter *tia_snapshot_interpreter(TiaSnapshot *snapshot);
/* Replaces the interpreter, which it takes, and forgets what was observed. */
void tia_snapshot_set_interpreter(TiaSnapshot *snapshot, TiaInterpreter *interpreter);

/* For a path that is relative to the root or absolute already. */
char *tia_snapshot_absolute(const TiaSnapshot *snapshot, const char *path);

/* Whether git, Python or pytest keeps its own files under this name, so that no listing counts it.
 */
gboolean tia_is_bookkeeping(const char *name);

TiaDigest tia_snapshot_observe(TiaSnapshot *snapshot, TiaFactKind kind, const char *key);

/* A file's content: from the tree, or from disk if git ignores it. NULL if there is no such file.
 */
GBytes *tia_snapshot_read(TiaSnapshot *snapshot, const char *path);

/* Outlines these files, from the cache or on all cores. */
void tia_snapshot_load_outlines(TiaSnapshot *snapshot, const GPtrArray *paths);
/* Borrowed. NULL if there is no such file. */
const TiaOutline *tia_snapshot_outline(TiaSnapshot *snapshot, const char *path);

#endif
