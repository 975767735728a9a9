#include "static/tool-settings.h"

#include "base/error.h"
#include "base/installation.h"
#include "base/path.h"
#include "base/process.h"
#include "base/strings.h"
#include "inputs/pytest.h"
#include "static/cache.h"

#include <string.h>

#define LARGEST_FILE (4U << 20)

static gboolean is_settings_file(const char *path)
{
	const char *name = tia_path_name(path);
	return g_strv_contains(tia_pytest_files, name) ||
	       g_strv_contains(TIA_STRV(".coveragerc", ".coveragerc.toml", "asv.conf.json",
					"asv.conf.jsonc"),
			       name);
}

static json_t *parse_with_python(const TiaProject *project, json_t *texts, GError **error)
{
	const char *python = tia_config_get(project->repo->config, "tia.python", "python3");
	g_autofree char *script = g_build_filename(tia_data_dir(), "read_settings.py", NULL);
	g_autofree char *input = json_dumps(texts, JSON_COMPACT);
	g_autoptr(GString) request = g_string_new(input);
	g_auto(TiaOutput) output = {0};
	if (!tia_process_run(TIA_STRV(python, "-E", script), request, &output, error))
		return NULL;
	json_t *parsed =
		json_loads(output.out->str, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
	const char *complaint = g_strchomp(output.err->str);
	const char *last_line = strrchr(complaint, '\n');
	if (!parsed)
		tia_fail(error, "%s: %s", python, last_line ? last_line + 1 : complaint);
	return parsed;
}

static void parse_all(TiaSnapshot *snapshot, TiaCache *cache, json_t *texts, json_t *settings)
{
	g_autoptr(GError) error = NULL;
	json_auto_t *parsed = parse_with_python(snapshot->project, texts, &error);
	if (!parsed)
		tia_notice("reading settings takes Python 3.11, or an older one with tomli\n"
			   "hint: name it with 'git config tia.python PROGRAM'");
	const char *path;
	json_t *text;
	json_object_foreach (texts, path, text) {
		json_t *content = json_object_get(parsed, path);
		if (!content) {
			json_object_set_new(settings, path,
					    json_string(error ? error->message : "no answer"));
			continue;
		}
		char *packed = json_dumps(content, JSON_COMPACT | JSON_ENCODE_ANY);
		tia_cache_put(cache, tia_tree_find(snapshot->tree, path),
			      g_bytes_new_take(packed, strlen(packed)));
		json_object_set(settings, path, content);
	}
}

static json_t *text_of(TiaSnapshot *snapshot, const char *path)
{
	g_autoptr(GBytes) content = tia_files_read(snapshot->files, path);
	gsize length = content ? g_bytes_get_size(content) : 0;
	if (!content || length > LARGEST_FILE)
		return NULL;
	g_autofree char *text =
		g_utf8_make_valid(length ? g_bytes_get_data(content, NULL) : "", (gssize)length);
	return json_string(text);
}

json_t *tia_tool_settings_read(TiaSnapshot *snapshot)
{
	g_autoptr(TiaCache) cache = tia_cache_open(snapshot->project->database, "settings 1");
	json_t *settings = json_object();
	json_auto_t *texts = json_object();
	for (guint i = 0; i < snapshot->tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(snapshot->tree, i);
		if (!is_settings_file(entry->path))
			continue;
		GBytes *packed = tia_cache_get(cache, entry);
		json_t *content = packed ? json_loadb(g_bytes_get_data(packed, NULL),
						      g_bytes_get_size(packed),
						      JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)
					 : NULL;
		if (!content)
			json_object_set_new(texts, entry->path, text_of(snapshot, entry->path));
		json_object_set_new(settings, entry->path,
				    content ? content : json_string("missing, or over 4 MiB"));
	}
	if (json_object_size(texts))
		parse_all(snapshot, cache, texts, settings);
	return settings;
}

json_t *tia_tool_settings_file(json_t *settings, const char *dir, const char *name)
{
	g_autofree char *path = tia_path_join(dir, name);
	json_t *content = json_object_get(settings, path);
	return json_is_object(content) ? content : NULL;
}

json_t *tia_json_at(json_t *object, const char *keys)
{
	g_auto(GStrv) steps = g_strsplit(keys, "/", -1);
	for (char **key = steps; *key; key++)
		object = json_object_get(object, *key);
	return object;
}

GStrv tia_json_words(json_t *value)
{
	GStrv words = NULL;
	if (json_is_string(value) &&
	    g_shell_parse_argv(json_string_value(value), NULL, &words, NULL))
		return words;
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	for (gsize i = 0; i < json_array_size(value); i++)
		if (json_is_string(json_array_get(value, i)))
			g_strv_builder_add(builder, json_string_value(json_array_get(value, i)));
	return g_strv_builder_end(builder);
}

char *tia_tool_settings_path(const char *dir, const char *relative)
{
	g_autofree char *base = g_strconcat("/repository/", dir, NULL);
	g_autofree char *absolute = g_canonicalize_filename(relative, base);
	return g_path_is_absolute(relative) ? NULL
					    : g_strdup(tia_path_below("/repository", absolute));
}
