#ifndef TIA_GIT_CONFIG_H
#define TIA_GIT_CONFIG_H

#include <glib.h>

/* The tia.* and color.* settings: git's own, over the defaults in a committed .gittia. */
typedef struct TiaConfig TiaConfig;

TiaConfig *tia_config_load(const char *root, GError **error);
void tia_config_free(TiaConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaConfig, tia_config_free)

/* Keys are spelled as git lists them: in lower case, but for a subsection. Results are borrowed. */
const char *tia_config_get(const TiaConfig *config, const char *key, const char *fallback);
gboolean tia_config_get_bool(const TiaConfig *config, const char *key, gboolean *value,
			     GError **error);
/* Fails unless the value is one of `choices`, of which the first is the default. */
const char *tia_config_get_choice(const TiaConfig *config, const char *key,
				  const char *const *choices, GError **error);

/* Every value of a key, never NULL. An empty value discards the ones before it. */
const char *const *tia_config_get_all(const TiaConfig *config, const char *key);

/* Whether git may have a program rewrite a source between its blob and its file. */
gboolean tia_config_has_filters(const TiaConfig *config);
/* Whether tia.command is another than .gittia gives. */
gboolean tia_config_has_own_command(const TiaConfig *config);

/* The subsections that set tia.<subsection>.<variable>, sorted. */
GStrv tia_config_subsections(const TiaConfig *config, const char *variable);

#endif
