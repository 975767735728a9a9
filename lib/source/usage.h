#ifndef TIA_SOURCE_USAGE_H
#define TIA_SOURCE_USAGE_H

#include "source/imports.h"
#include "source/outline.h"
#include "source/scope.h"

/* Each result owns its array of refs, whose text goes into `strings`. */

/* What runs when a statement, or a definition with its decorators, is reached. */
TiaUsage tia_usage_of_head(const TiaNode *node, GStringChunk *strings);

/* What runs when a function is called. `scope` is its own. */
TiaUsage tia_usage_of_body(const TiaNode *definition, const TiaScope *scope, GStringChunk *strings);

/* One name of an import statement in a module or class body. */
TiaUsage tia_usage_of_import(const TiaImport *import, GStringChunk *strings);

#endif
