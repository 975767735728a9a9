#ifndef TIA_INPUTS_COMMAND_H
#define TIA_INPUTS_COMMAND_H

#include "inputs/project.h"

/* How tia.command has ended. */
typedef struct {
	int status;		  /* the command's; 128 + the signal if one ended it */
	gboolean was_interrupted; /* by a signal to it or to this process */
	gboolean was_stopped;	  /* by a signal to this process, such as the user's Ctrl-C */
} TiaEnding;

/* The variables for the command: those of the tests, with git tia's plugins on PYTHONPATH. */
GStrv tia_command_environment(void);

/*
 * Runs tia.command with a plugin, and waits for it. With a descriptor for `output` it has no input;
 * with -1 it has this process's streams.
 */
gboolean tia_command_run(const TiaProject *project, const char *plugin,
			 const char *const *arguments, char **environment, int output,
			 TiaEnding *ending, GError **error);

#endif
