#ifndef TIA_INPUTS_LAUNCHER_H
#define TIA_INPUTS_LAUNCHER_H

/*
 * The launcher is whatever tia.command runs before pytest, such as `uv run` or a shell script. Only
 * its result is compared: the variables and the arguments that pytest gets.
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

/*
 * Works out what the launcher did. `pythons` has the recorder's description of each start of
 * pytest, and at least one. Returns the first, with the findings added.
 */
json_t *tia_launcher_learn(const TiaProject *project, const TiaLaunchInput *input,
			   const json_t *pythons);
/* How often it starts pytest. */
guint tia_launcher_sessions(const json_t *python);
/* Why no pass under this launcher can be relied on, with a hint; or NULL. */
const char *tia_launcher_problem(const json_t *python);
/* Borrowed: the variables that it sets, with null for those that it unsets. */
json_t *tia_launcher_variables(const json_t *python);
/*
 * Changes with anything that the launcher has read. TIA_DIGEST_UNKNOWN if it has to run again each
 * time.
 */
TiaDigest tia_launcher_stamp(const TiaProject *project, const json_t *python);
/* The variables that the tests get. `python` may be NULL. */
GStrv tia_launcher_environment(const json_t *python);

#endif
