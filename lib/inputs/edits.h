#ifndef TIA_INPUTS_EDITS_H
#define TIA_INPUTS_EDITS_H

#include "inputs/interpreter.h"

/*
 * How the files behind a top-level import name differ from what their distributions installed.
 * TIA_DIGEST_ABSENT if they do not. Where no checksums were installed, it is of all their content.
 */
TiaDigest tia_edits_digest(TiaProject *project, const TiaInterpreter *interpreter,
			   const char *name);

#endif
