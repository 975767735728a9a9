#ifndef TIA_BASE_JSON_H
#define TIA_BASE_JSON_H

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Jansson refuses text that is not UTF-8, which a path may be. NULL gives null. */
static inline json_t *tia_json_string(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
	return valid ? json_string(valid) : json_null();
}

/* "" for a value that is missing or no string. */
static inline const char *tia_json_text(const json_t *value)
{
	return json_is_string(value) ? json_string_value(value) : "";
}

#endif
