#ifndef TIA_INPUTS_INTERPRETER_H
#define TIA_INPUTS_INTERPRETER_H

#include "base/json.h"
#include "inputs/project.h"
#include "map/fact.h"

#include <jansson.h>

/* The Python that tia.command runs. */
typedef struct {
	json_t *answer;	  /* the recorder's description */
	json_t *packages; /* what its import path offers; see packages.h */
	GPtrArray *path;  /* its directories of libraries, borrowed from `answer` */
	char *own_path; /* its directories in the project, relative to the root and joined by ":" */
} TiaInterpreter;

/* Starts the command only if something that decides the answer has changed since it last ran. */
TiaInterpreter *tia_interpreter_probe(TiaProject *project, GError **error);
/* The same, but NULL where that would start the command. */
TiaInterpreter *tia_interpreter_recall(TiaProject *project);
/* From the description that a run has given, which is remembered. NULL if that is malformed. */
TiaInterpreter *tia_interpreter_learn(TiaProject *project, json_t *answer);
void tia_interpreter_free(TiaInterpreter *interpreter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaInterpreter, tia_interpreter_free)

/* The value of a fact of kind PYTHON, PACKAGE or SITE. */
TiaDigest tia_interpreter_observe(const TiaInterpreter *interpreter, TiaFactKind kind,
				  const char *key);

#endif
