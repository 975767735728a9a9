#include "static/options.h"

#include "base/error.h"

gboolean tia_level_parse(const char *name, TiaLevel *chosen, GError **error)
{
	static const char *const names[] = {[TIA_LEVEL_MODULE] = "module",
					    [TIA_LEVEL_PACKAGE] = "package",
					    [TIA_LEVEL_PATH] = "path"};
	for (*chosen = 0; *chosen < G_N_ELEMENTS(names); ++*chosen)
		if (g_str_equal(name, names[*chosen]))
			return TRUE;
	g_set_error(error, TIA_ERROR, TIA_ERROR_USAGE,
		    "unknown level '%s'\nhint: use path, package or module", name);
	return FALSE;
}
