#ifndef TIA_INPUTS_SNAPSHOT_H
#define TIA_INPUTS_SNAPSHOT_H

#include "inputs/cython.h"
#include "inputs/interpreter.h"
#include "inputs/project.h"
#include "inputs/spelling.h"
#include "select/inputs.h"

/*
 * One tree of the project as it is on this machine, with the interpreter and the variables that its
 * tests would get. It looks at each thing once, and keeps the answer.
 */
typedef struct {
	TiaInputs inputs; /* what planning sees of it */
	TiaProject *project;
	TiaTree *tree;
	TiaFiles *files; /* of that tree */
	char *commit;	 /* whose tree that is, or NULL */
	const char *const *pytest_arguments;
	GStrv environment;	     /* as tests get it */
	TiaInterpreter *interpreter; /* NULL until it is needed */
	GError *error;		     /* why the interpreter is unknown, if it is */
	TiaCython *cython;	     /* NULL until it is needed */
	GHashTable *observed;	     /* "KIND key" -> TiaDigest */
	GHashTable *outlines;	     /* path -> TiaOutline, or NULL if there is no such file */
	TiaCorpus *corpus;	     /* NULL until it is needed */
	TiaSurvey survey;	     /* empty until it is needed */
	gboolean was_stopped;	     /* the user has interrupted the survey */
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

/* Borrowed. */
TiaCython *tia_snapshot_cython(TiaSnapshot *snapshot);

/* The value that a fact has here. */
TiaDigest tia_snapshot_observe(TiaSnapshot *snapshot, TiaFactKind kind, const char *key);

/* Outlines these files, from the cache or on all cores. */
void tia_snapshot_load_outlines(TiaSnapshot *snapshot, const GPtrArray *paths);
/* Borrowed. NULL if there is no such file. */
const TiaOutline *tia_snapshot_outline(TiaSnapshot *snapshot, const char *path);

#endif
