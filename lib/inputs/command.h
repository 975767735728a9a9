#ifndef TIA_INPUTS_COMMAND_H
#define TIA_INPUTS_COMMAND_H

#include "inputs/project.h"

/* How tia.command has ended. */
typedef struct {
	int status;		  /* the command's; 128 + the signal if one ended it */
	gboolean was_interrupted; /* by a signal to it or to this process */
	gboolean was_stopped;	  /* by a signal to this process, such as the user's Ctrl-C */
} TiaEnding;

/* The directory in which the recorder's Python keeps its bytecode. */
char *tia_command_bytecode(const TiaProject *project);

/*
 * Returns the variables for the command. With those, each pytest that it starts loads `plugin`,
 * gets `arguments` after its own, and finds the file "job" of `dir` in GIT_TIA_JOB. The command
 * itself gets no arguments, since make or tox would take them for its own.
 */
GStrv tia_command_prepare(const TiaProject *project, const char *dir, const char *plugin,
			  const char *const *arguments, GError **error);

/*
 * Runs tia.command, and waits for it. With a descriptor for `output` it has no input; with -1 it
 * has this process's streams.
 */
gboolean tia_command_run(const TiaProject *project, char **environment, int output,
			 TiaEnding *ending, GError **error);

#endif
