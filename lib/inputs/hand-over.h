#ifndef TIA_INPUTS_HAND_OVER_H
#define TIA_INPUTS_HAND_OVER_H

#include "inputs/project.h"

/*
 * Takes over from `pytest --tia`: `command` runs in the current directory, in place of tia.command,
 * and the tests that `arguments` name by their ids always run. Returns what the project's settings
 * borrow from then on.
 */
GStrv tia_hand_over(TiaProject *project, const char *command, const char *const *arguments,
		    GError **error);

#endif
