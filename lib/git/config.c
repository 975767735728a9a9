#include "git/config.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"

#include <string.h>

struct TiaConfig {
	GTree *values; /* key -> NULL-terminated GPtrArray of strings */
	gboolean has_filters;
	gboolean has_own_command;
};

static void add_value(TiaConfig *config, const char *key, const char *value)
{
	GPtrArray *values = g_tree_lookup(config->values, key);
	if (!values) {
		values = g_ptr_array_new_null_terminated(1, g_free, TRUE);
		g_tree_insert(config->values, g_strdup(key), values);
	}
	if (*value)
		g_ptr_array_add(values, g_strdup(value));
	else
		g_ptr_array_set_size(values, 0);
}

static gboolean read_listing(TiaConfig *config, const char *root, const char *const *args,
			     GError **error)
{
	g_autoptr(GString) listing = tia_git(root, args, NULL, error);
	if (!listing)
		return FALSE;
	gsize offset = 0;
	for (char *key; (key = tia_next_record(listing, &offset));) {
		config->has_filters |=
			g_str_has_prefix(key, "filter.") && !g_str_has_prefix(key, "filter.lfs.");
		if (!g_str_has_prefix(key, "tia.") && !g_str_has_prefix(key, "color."))
			continue;
		char *newline = strchr(key, '\n');
		if (newline)
			*newline = '\0';
		add_value(config, key, newline ? newline + 1 : "true");
	}
	return TRUE;
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

TiaConfig *tia_config_load(const char *root, GError **error)
{
	g_autoptr(TiaConfig) config = g_new0(TiaConfig, 1);
	config->values =
		g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
	g_autofree char *defaults = g_build_filename(root, ".gittia", NULL);
	if (g_file_test(defaults, G_FILE_TEST_EXISTS) &&
	    !read_listing(config, root, TIA_STRV("config", "-z", "-l", "-f", ".gittia"), error))
		return NULL;
	if (g_tree_remove(config->values, "tia.key"))
		tia_notice(
			"tia.key in .gittia is ignored, since the commit shows it to every reader\n"
			"hint: choose another key, and set it with 'git config tia.key'");
	g_autofree char *committed = g_strdup(tia_config_get(config, "tia.command", NULL));
	if (!read_listing(config, root, TIA_STRV("config", "-z", "-l"), error))
		return NULL;
	config->has_own_command =
		g_strcmp0(committed, tia_config_get(config, "tia.command", NULL)) != 0;
	return g_steal_pointer(&config);
}

void tia_config_free(TiaConfig *config)
{
	g_tree_unref(config->values);
	g_free(config);
}

gboolean tia_config_has_filters(const TiaConfig *config)
{
	return config->has_filters;
}

gboolean tia_config_has_own_command(const TiaConfig *config)
{
	return config->has_own_command;
}

const char *const *tia_config_get_all(const TiaConfig *config, const char *key)
{
	static const char *const none[] = {NULL};
	const GPtrArray *values = g_tree_lookup(config->values, key);
	return values && values->len ? (const char *const *)values->pdata : none;
}

const char *tia_config_get(const TiaConfig *config, const char *key, const char *fallback)
{
	const GPtrArray *values = g_tree_lookup(config->values, key);
	return values && values->len ? values->pdata[values->len - 1] : fallback;
}

gboolean tia_config_get_bool(const TiaConfig *config, const char *key, gboolean *value,
			     GError **error)
{
	g_autofree char *text = g_ascii_strdown(tia_config_get(config, key, "false"), -1);
	*value = g_strv_contains(TIA_STRV("true", "yes", "on", "1"), text);
	return *value || g_strv_contains(TIA_STRV("false", "no", "off", "0"), text) ||
	       tia_fail(error, "bad boolean value '%s' for %s", text, key);
}

const char *tia_config_get_choice(const TiaConfig *config, const char *key,
				  const char *const *choices, GError **error)
{
	const char *value = tia_config_get(config, key, choices[0]);
	if (g_strv_contains(choices, value))
		return value;
	g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
	tia_fail(error, "bad value '%s' for %s\nhint: use one of: %s", value, key, allowed);
	return NULL;
}

GStrv tia_config_subsections(const TiaConfig *config, const char *variable)
{
	g_autoptr(GStrvBuilder) found = g_strv_builder_new();
	for (GTreeNode *n = g_tree_node_first(config->values); n; n = g_tree_node_next(n)) {
		const char *subsection = (const char *)g_tree_node_key(n) + strlen("tia.");
		const char *dot = strrchr(subsection, '.');
		if (g_str_has_prefix(g_tree_node_key(n), "tia.") && dot &&
		    g_str_equal(dot + 1, variable)) {
			g_autofree char *name = g_strndup(subsection, dot - subsection);
			g_strv_builder_add(found, name);
		}
	}
	return g_strv_builder_end(found);
}
