#include "select/settings.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"

#include <string.h>

static const char *const *values_of(const TiaConfig *config, const char *subsection,
				    const char *variable)
{
	g_autofree char *key = g_strdup_printf("tia.%s.%s", subsection, variable);
	return tia_config_get_all(config, key);
}

static gboolean load_declared(TiaSettings *settings, const TiaConfig *config, GError **error)
{
	for (const char *const *variable = TIA_STRV("path", "test"); *variable; variable++) {
		g_auto(GStrv) names = tia_config_subsections(config, *variable);
		for (char **name = names; *name; name++) {
			TiaDeclared declared = {values_of(config, *name, "path"),
						values_of(config, *name, "test")};
			if (!*declared.paths != !*declared.tests)
				return tia_fail(error, "tia.%s needs both a path and a test",
						*name);
			if (g_str_equal(*variable, "path"))
				g_array_append_val(settings->declared, declared);
		}
	}
	return TRUE;
}

/* As git reads a number, with k, m or g after it. */
static gboolean load_size(const TiaConfig *config, const char *key, const char *fallback,
			  guint64 *size, GError **error)
{
	static const char units[] = "kmg";
	g_autofree char *listed = g_ascii_strdown(key, -1);
	const char *text = tia_config_get(config, listed, fallback);
	g_autofree char *digits = g_strndup(text, strspn(text, G_CSET_DIGITS));
	const char *suffix = text + strlen(digits);
	const char *unit = *suffix && !suffix[1] ? strchr(units, g_ascii_tolower(*suffix)) : NULL;
	guint shift = unit ? 10 * (guint)(unit - units + 1) : 0;
	if ((*suffix && !unit) ||
	    !g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT64 >> shift, size, NULL))
		return tia_fail(error, "bad value '%s' for %s\nhint: give a number, such as %s",
				text, key, fallback);
	*size <<= shift;
	return TRUE;
}

TiaSettings *tia_settings_load(const TiaConfig *config, GError **error)
{
	g_autoptr(TiaSettings) settings = g_new0(TiaSettings, 1);
	settings->always = tia_config_get_all(config, "tia.always");
	settings->full_on = tia_config_get_all(config, "tia.fullon");
	settings->ignore = tia_config_get_all(config, "tia.ignore");
	settings->pure = tia_config_get_all(config, "tia.pure");
	settings->declared = g_array_new(FALSE, FALSE, sizeof(TiaDeclared));
	const char *environment = tia_config_get_choice(
		config, "tia.environment", TIA_STRV("strict", "warn", "static"), error);
	if (!environment || !load_declared(settings, config, error) ||
	    !load_size(config, "tia.planSteps", "100m", &settings->plan_steps, error) ||
	    !load_size(config, "tia.planMemory", "256m", &settings->plan_memory, error))
		return NULL;
	settings->infer_environment = g_str_equal(environment, "static");
	settings->warn_environment = g_str_equal(environment, "warn");
	return g_steal_pointer(&settings);
}

void tia_settings_free(TiaSettings *settings)
{
	g_array_unref(settings->declared);
	g_free(settings);
}

static gboolean matches_test(const char *pattern, const char *id)
{
	const char *names = strstr(id, "::");
	g_autofree char *path = tia_path_of_test(id);
	const char *pattern_names = strstr(pattern, "::");
	if (!pattern_names)
		return tia_path_matches(pattern, path);
	g_autofree char *path_pattern = tia_path_of_test(pattern);
	if (!names || !tia_path_matches(path_pattern, path))
		return FALSE;
	for (const char *const *tail = TIA_STRV("", "::*", "[*"); *tail; tail++) {
		g_autofree char *whole = g_strconcat(pattern_names, *tail, NULL);
		if (g_pattern_match_simple(whole, names))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_settings_match_test(const char *const *patterns, const char *id)
{
	for (; *patterns; patterns++)
		if (matches_test(*patterns, id))
			return TRUE;
	return FALSE;
}
