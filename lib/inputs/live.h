#ifndef TIA_INPUTS_LIVE_H
#define TIA_INPUTS_LIVE_H

#include "inputs/interpreter.h"
#include "inputs/project.h"
#include "select/inputs.h"

typedef struct TiaCorpus TiaCorpus;

/* The real world: one tree of the project, on this machine. It looks at each thing once. */
typedef struct {
	TiaWorld world; /* what planning sees of it */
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
} TiaLive;

/* Takes `tree`, and borrows the rest. `pytest_arguments` may be NULL. */
TiaLive *tia_live_new(TiaProject *project, TiaTree *tree, const char *const *pytest_arguments);
void tia_live_free(TiaLive *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaLive, tia_live_free)

/* The work tree as it is now. */
TiaLive *tia_live_of_work_tree(TiaProject *project, const char *const *pytest_arguments,
			       GError **error);
/* A NULL commit gives the empty tree. */
TiaLive *tia_live_of_commit(TiaProject *project, const char *commit,
			    const char *const *pytest_arguments, GError **error);

/* Borrowed. NULL if tia.command does not answer; `error` then says why. */
const TiaInterpreter *tia_live_interpreter(TiaLive *live);
/* Replaces the interpreter, which it takes, and forgets what was observed. */
void tia_live_set_interpreter(TiaLive *live, TiaInterpreter *interpreter);

/* For a path that is relative to the root or absolute already. */
char *tia_live_absolute(const TiaLive *live, const char *path);

/* Whether git, Python or pytest keeps its own files under this name, so that no listing counts it.
 */
gboolean tia_is_bookkeeping(const char *name);

TiaDigest tia_live_observe(TiaLive *live, TiaFactKind kind, const char *key);

/* A file's content: from the tree, or from disk if git ignores it. NULL if there is no such file.
 */
GBytes *tia_live_read(TiaLive *live, const char *path);

/* Outlines these files, from the cache or on all cores. */
void tia_live_load_outlines(TiaLive *live, const GPtrArray *paths);
/* Borrowed. NULL if there is no such file. */
const TiaOutline *tia_live_outline(TiaLive *live, const char *path);

#endif
