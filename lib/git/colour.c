#include "git/colour.h"

#include "base/strings.h"

#include <unistd.h>

static enum {
	AUTO,
	ALWAYS,
	NEVER
} mode;

void tia_colour_follow(const TiaConfig *config)
{
	g_autofree char *value = g_ascii_strdown(
		tia_config_get(config, "color.tia", tia_config_get(config, "color.ui", "auto")),
		-1);
	mode = g_str_equal(value, "always")					      ? ALWAYS
	       : g_strv_contains(TIA_STRV("never", "false", "no", "off", "0"), value) ? NEVER
										      : AUTO;
}

gboolean tia_is_terminal(FILE *out)
{
	return isatty(fileno(out)) && g_getenv("TERM") && !g_str_equal(g_getenv("TERM"), "dumb");
}

gboolean tia_colour_is_wanted(FILE *out)
{
	const char *refusal = g_getenv("NO_COLOR");
	return mode == ALWAYS || (mode == AUTO && !(refusal && *refusal) && tia_is_terminal(out));
}
