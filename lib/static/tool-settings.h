#ifndef TIA_STATIC_TOOL_SETTINGS_H
#define TIA_STATIC_TOOL_SETTINGS_H

#include "inputs/snapshot.h"

#include <jansson.h>

/*
 * The settings files of a tree (pyproject.toml, pytest's, coverage.py's, ASV's) as one object:
 * path -> its content as an object, or a string that says why it cannot be read.
 */
json_t *tia_tool_settings_read(TiaSnapshot *snapshot);

/* The content of the file `name` in `dir`, or NULL. */
json_t *tia_tool_settings_file(json_t *settings, const char *dir, const char *name);

/* Follows keys that are separated by "/". Accepts and may return NULL. */
json_t *tia_json_at(json_t *object, const char *keys);

/* The strings of an array, or the words of a string as a shell splits them. Never NULL. */
GStrv tia_json_words(json_t *value);

/* `relative` as seen from `dir`, without "." and "..". NULL if it leaves the repository. */
char *tia_tool_settings_path(const char *dir, const char *relative);

#endif
