#ifndef TIA_SOURCE_IMPORTS_H
#define TIA_SOURCE_IMPORTS_H

/* What an import statement loads and binds. */

#include "source/syntax.h"

/* One name of an import statement. */
typedef struct {
	char *loads;  /* the chain that it imports; see TiaRef */
	char *target; /* the chain that it binds: "@a" for `import a.b` */
	char *alias;  /* the name that it binds, or "*" */
} TiaImport;

/* An array of TiaImport, which owns their text. */
GArray *tia_imports_of(const TiaNode *statement);
gboolean tia_node_is_import(const TiaNode *node);

#endif
