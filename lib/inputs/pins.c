#include "inputs/pins.h"

#include "base/path.h"
#include "base/strings.h"
#include "inputs/variables.h"
#include "map/fact.h"

#include <string.h>

#define REQUIREMENT "\\w\\]? ?(==|~=|>=|<=|!=|<| @ )=? ?\\w+\\.\\w|(?i:python[-_]?(version|:\\d))"

static gboolean is_named_for_pins(const char *path)
{
	return tia_path_matches_any(TIA_STRV("*.lock", "*.nix", "*constraints*", "*requirements*",
					     ".mise.toml", ".python-version", ".tool-versions",
					     "Dockerfile*", "Pipfile", "environment*.y*ml",
					     "hatch.toml", "mise.toml", "noxfile.py", "pixi.toml",
					     "pylock*.toml", "pyproject.toml", "runtime.txt",
					     "setup.cfg", "setup.py", "tox.ini", "uv.toml"),
				    path);
}

/* As in "name==2", "name = 2" or "name: 2", where pip takes "-" and "_" for the same. */
static gboolean gives_version(const char *text, const char *key)
{
	g_autofree char *name = g_strndup(key, strcspn(key, "./"));
	g_autofree char *lower = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
	for (const char *at = text; *lower && (at = strstr(at, lower)); at++) {
		const char *rest = at + strlen(lower);
		gsize gap = strspn(rest, " \t\"'=<>~!^:_@");
		if (gap > strspn(rest, " \t") && g_ascii_isdigit(rest[gap]))
			return TRUE;
	}
	return FALSE;
}

void tia_find_decided(TiaFiles *files, const char *path, const GArray *facts, gboolean *is_decided)
{
	gboolean has_pins = is_named_for_pins(path);
	if (!has_pins && g_str_has_suffix(path, ".py"))
		return;
	g_autoptr(GBytes) content = tia_files_read(files, path);
	gsize size = content ? g_bytes_get_size(content) : 0;
	g_autofree char *text = g_strndup(size ? g_bytes_get_data(content, NULL) : "", size);
	g_autofree char *folded = g_strdelimit(g_ascii_strdown(text, -1), "-", '_');
	has_pins = has_pins || g_regex_match_simple(REQUIREMENT, text, G_REGEX_RAW, 0);
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = &g_array_index(facts, TiaFact, i);
		if (is_decided[i] || !tia_fact_is_environment(fact))
			continue;
		if (fact->kind == TIA_FACT_VARIABLE)
			is_decided[i] = tia_assignment_find(text, fact->key) != NULL;
		else if (fact->kind == TIA_FACT_OPTIONS)
			is_decided[i] =
				g_str_equal(path, ".gittia") || strstr(text, "PYTEST_ADDOPTS");
		else
			is_decided[i] = has_pins || gives_version(folded, fact->key);
	}
}
