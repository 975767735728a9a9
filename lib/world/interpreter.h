#ifndef TIA_WORLD_INTERPRETER_H
#define TIA_WORLD_INTERPRETER_H

#include "map/fact.h"
#include "project/project.h"

#include <jansson.h>

/* The Python that tia.command runs. */
typedef struct {
	json_t *answer;		/* the recorder's description, which holds the text below */
	const char *executable; /* absolute */
	const char *version;
	const char *flags;
	GPtrArray *path;    /* sys.path without the standard library, as absolute paths */
	GHashTable *owners; /* see packages.c; NULL until it is needed */
} TiaInterpreter;

/* Starts the command only if something that decides the answer has changed since it last ran. */
TiaInterpreter *tia_interpreter_probe(TiaProject *project, GError **error);
/* From the description that a run has given, which is remembered. NULL if that is malformed. */
TiaInterpreter *tia_interpreter_learn(TiaProject *project, json_t *answer);
void tia_interpreter_free(TiaInterpreter *interpreter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaInterpreter, tia_interpreter_free)

#endif
