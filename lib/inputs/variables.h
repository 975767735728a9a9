#ifndef TIA_INPUTS_VARIABLES_H
#define TIA_INPUTS_VARIABLES_H

#include "base/digest.h"

/* Whether a variable only sets the locale, or how Python and pytest start. */
gboolean tia_variable_is_public(const char *name);

/* Whether the key of a fact, which may be a pattern, stands for a variable. */
gboolean tia_variable_matches(const char *key, const char *name);

/* Where the value starts after the first NAME=, NAME: or "NAME", in a text; or NULL. */
const char *tia_assignment_find(const char *text, const char *name);

/* The value of TIA_FACT_VARIABLE. `root` is that of the user's work tree. */
TiaDigest tia_observe_variable(char **environment, const char *root, const char *name);

#endif
