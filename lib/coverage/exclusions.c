#include "coverage/statements.h"

#include "base/json.h"
#include "base/path.h"
#include "base/strings.h"
#include "coverage/ask.h"
#include "static/tool-settings.h"

#define PRAGMA "#\\s*(pragma|PRAGMA)[:\\s]?\\s*(no|NO)\\s*(cover|COVER)"
/* Since 7.10, bodies that are "..." and code for type checkers are left out too. */
#define FIRST_VERSION_WITH_TYPING 710
#define FIRST_VERSION_WITH_OWN_TOML 713
#define ELLIPSIS_BODY "^\\s*(((async )?def .*?)?[\\])]+(\\s*->.*?)?:\\s*)?\\.\\.\\.\\s*(#|$)"
#define TYPE_CHECKING "if (typing\\.)?TYPE_CHECKING:"

/* The [report] section of the first file that configures coverage.py. Borrowed; may be NULL. */
static json_t *report_section(json_t *settings, const char *dir, guint version)
{
	json_t *own = tia_tool_settings_file(settings, dir, ".coveragerc");
	if (own)
		return json_object_get(own, json_object_get(own, "report") ? "report"
									   : "coverage:report");
	own = tia_tool_settings_file(settings, dir, ".coveragerc.toml");
	if (own && version >= FIRST_VERSION_WITH_OWN_TOML)
		return tia_json_at(own, json_object_get(own, "report") ? "report"
								       : "tool/coverage/report");
	for (const char *const *name = TIA_STRV("setup.cfg", "tox.ini"); *name; name++) {
		json_t *shared = tia_tool_settings_file(settings, dir, *name);
		if (json_object_get(shared, "coverage:report") ||
		    json_object_get(shared, "coverage:run"))
			return json_object_get(shared, "coverage:report");
	}
	return tia_json_at(tia_tool_settings_file(settings, dir, "pyproject.toml"),
			   "tool/coverage/report");
}

/* An array in TOML, or text with separators in an INI file. */
static GStrv strings_at(const json_t *section, const char *key, const char *separators)
{
	g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
	const json_t *value = json_object_get(section, key);
	for (gsize i = 0; i < json_array_size(value); i++)
		if (json_string_length(json_array_get(value, i)))
			g_strv_builder_add(strings, json_string_value(json_array_get(value, i)));
	g_auto(GStrv) items = g_strsplit_set(tia_json_text(value), separators, -1);
	for (char **item = items; *item; item++)
		if (*g_strstrip(*item))
			g_strv_builder_add(strings, *item);
	return g_strv_builder_end(strings);
}

static gboolean add_patterns(TiaExclusions *exclusions, const char *const *patterns, GError **error)
{
	for (; *patterns; patterns++) {
		GRegex *regex = g_regex_new(*patterns, G_REGEX_MULTILINE | G_REGEX_RAW, 0, error);
		if (!regex) {
			g_prefix_error(error, "bad exclusion in the settings of coverage.py: ");
			return FALSE;
		}
		g_ptr_array_add(exclusions->lines, regex);
	}
	return TRUE;
}

static gboolean read_settings(TiaExclusions *exclusions, TiaSnapshot *snapshot, guint version,
			      GError **error)
{
	g_autoptr(json_t) settings = tia_tool_settings_read(snapshot);
	const json_t *section = report_section(settings, snapshot->project->directory, version);
	exclusions->omitted = strings_at(section, "omit", ",\n");
	exclusions->included = strings_at(section, "include", ",\n");
	g_auto(GStrv) chosen = strings_at(section, "exclude_lines", "\n");
	g_auto(GStrv) added = strings_at(section, "exclude_also", "\n");
	const char *const *defaults = version >= FIRST_VERSION_WITH_TYPING
					      ? TIA_STRV(PRAGMA, ELLIPSIS_BODY, TYPE_CHECKING)
					      : TIA_STRV(PRAGMA);
	gboolean replaces = json_object_get(section, "exclude_lines") != NULL;
	return add_patterns(exclusions, replaces ? (const char *const *)chosen : defaults, error) &&
	       add_patterns(exclusions, (const char *const *)added, error);
}

TiaExclusions *tia_exclusions_load(TiaSnapshot *snapshot, guint version, GError **error)
{
	g_autoptr(TiaExclusions) exclusions = g_new0(TiaExclusions, 1);
	exclusions->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
	exclusions->answer = tia_ask_coverage_py(snapshot, version);
	g_auto(GStrv) told = strings_at(exclusions->answer, "excluded", "\n");
	gboolean is_loaded = exclusions->answer
				     ? add_patterns(exclusions, (const char *const *)told, error)
				     : read_settings(exclusions, snapshot, version, error);
	return is_loaded ? g_steal_pointer(&exclusions) : NULL;
}

void tia_exclusions_free(TiaExclusions *exclusions)
{
	g_ptr_array_unref(exclusions->lines);
	json_decref(exclusions->answer);
	g_strfreev(exclusions->omitted);
	g_strfreev(exclusions->included);
	g_free(exclusions);
}

/* coverage.py matches absolute paths, so a pattern may expect a directory before the first. */
static gboolean matches(GStrv patterns, const char *path)
{
	g_autofree char *rooted = g_strconcat("./", path, NULL);
	return tia_path_matches_any((const char *const *)patterns, path) ||
	       tia_path_matches_any((const char *const *)patterns, rooted);
}

gboolean tia_exclusions_omit(const TiaExclusions *exclusions, const char *path)
{
	if (exclusions->answer)
		return json_object_get(json_object_get(exclusions->answer, "omitted"), path) !=
		       NULL;
	return matches(exclusions->omitted, path) ||
	       (*exclusions->included && !matches(exclusions->included, path));
}
