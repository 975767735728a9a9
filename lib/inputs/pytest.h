#ifndef TIA_INPUTS_PYTEST_H
#define TIA_INPUTS_PYTEST_H

#include "inputs/project.h"

/* pytest's exit codes. */
enum {
	TIA_PYTEST_FAILED = 1,
	TIA_PYTEST_INTERRUPTED = 2,
	TIA_PYTEST_USAGE = 4,
	TIA_PYTEST_NO_TESTS = 5,
};

typedef struct {
	int status;		  /* the command's; 128 + the signal if one ended it */
	gboolean was_interrupted; /* by a signal to it or to this process */
	gboolean was_stopped;	  /* by a signal to this process, such as the user's Ctrl-C */
} TiaEnding;

/* That of the tests, in which Python finds the plugins of git tia. */
GStrv tia_pytest_environment(void);

/*
 * Runs tia.command with a plugin, and waits for it. With a descriptor for `output` it has no input;
 * with -1 it has this process's streams.
 */
gboolean tia_pytest_run(const TiaProject *project, const char *plugin, const char *const *arguments,
			char **environment, int output, TiaEnding *ending, GError **error);

#endif
