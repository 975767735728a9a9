#ifndef TIA_INPUTS_CONTAINER_H
#define TIA_INPUTS_CONTAINER_H

/*
 * pytest may run in a container, with mounts of its own. git tia compares files from outside, so
 * what it knows of one holds only if the same path leads to the same inode on both sides.
 */

#include "base/json.h"
#include "inputs/project.h"

/* Tells the recorder's Python how to know a container, and the repository in it. */
void tia_container_describe_host(const TiaProject *project, json_t *job);
/* Whether git tia sees the file that the recorder has noted as "DEVICE:INODE PATH". */
gboolean tia_container_shares_file(const TiaProject *project, const json_t *python,
				   const char *noted);
/* Whether git tia sees the interpreter and the libraries that `python` describes. */
gboolean tia_container_shares_python(const json_t *python);
/* Whether that Python started in a container, and not in this project. */
gboolean tia_container_lacks_project(const json_t *python);
/* The path here of what that Python has at `path`. */
char *tia_container_host_path(const TiaProject *project, const json_t *python, const char *path);

#endif
