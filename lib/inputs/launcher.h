#ifndef TIA_INPUTS_LAUNCHER_H
#define TIA_INPUTS_LAUNCHER_H

/*
 * What tia.command does on its way to pytest, as a wrapper does. It is compared by its result: the
 * variables and the arguments that pytest gets.
 */

#include "base/digest.h"
#include "base/json.h"
#include "inputs/project.h"

/* What the command was started with. */
typedef struct {
	const char *dir; /* of the logs */
	char **environment;
	const char *const *arguments;
	gint64 time;
} TiaLaunchInput;

/* Turns what the recorder's description of Python says of its start into a record of that. */
void tia_launcher_learn(const TiaProject *project, const TiaLaunchInput *input, json_t *python);
/* Of all that the launcher has read. TIA_DIGEST_UNKNOWN if its result cannot be kept. */
TiaDigest tia_launcher_stamp(const TiaProject *project, const json_t *python);
/* The variables that the tests get. `python` may be NULL. */
GStrv tia_launcher_environment(const json_t *python);

#endif
