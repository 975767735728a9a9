#ifndef TIA_INPUTS_EDITS_H
#define TIA_INPUTS_EDITS_H

#include "inputs/interpreter.h"

/*
 * A digest of how a library's files differ from what was installed, or TIA_DIGEST_ABSENT if they do
 * not. `name` is its top-level import name. A file that was installed with no checksum always
 * counts.
 */
TiaDigest tia_edits_digest(TiaProject *project, const TiaInterpreter *interpreter,
			   const char *name);

#endif
