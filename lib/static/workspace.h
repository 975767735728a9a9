#ifndef TIA_STATIC_WORKSPACE_H
#define TIA_STATIC_WORKSPACE_H

#include "inputs/snapshot.h"

/* A directory with a pyproject.toml or setup.py of its own, or the repository's root. */
typedef struct {
	char *dir;
	char *name;	  /* as it declares it, or else the directory's */
	json_t *manifest; /* its pyproject.toml, borrowed; may be NULL */
	GPtrArray *needs; /* the TiaPackage that it depends on directly */
	GPtrArray *roots; /* directories that its modules are imported from */
} TiaPackage;

typedef struct {
	json_t *settings;    /* see tia_tool_settings_read() */
	GPtrArray *packages; /* TiaPackage, sorted by directory: the root comes first */
	GHashTable *by_dir;
} TiaWorkspace;

TiaWorkspace *tia_workspace_read(TiaSnapshot *snapshot);
void tia_workspace_free(TiaWorkspace *workspace);

/* The innermost package that holds a file or directory. */
TiaPackage *tia_workspace_owner(const TiaWorkspace *workspace, const char *path);

void tia_package_add_need(TiaPackage *package, TiaPackage *needed);
/* The set of a package and of all that it depends on, however indirectly. */
GHashTable *tia_package_closure(const TiaPackage *package);

#endif
