#include "store/private-inputs.h"

#include "base/path.h"
#include "inputs/pytest-options.h"
#include "inputs/variables.h"

#include <glib/gstdio.h>
#include <string.h>

#define MAX_BYTES (4U << 20)
/* In a file of at most this size, each line may give a value, as in a .env. */
#define MAX_SETTINGS_BYTES (16U << 10)

static void add_settings(TiaPrivateInputs *inputs, const char *content)
{
	g_auto(GStrv) lines = g_strsplit_set(content, "\r\n", -1);
	for (char **line = lines; *line; line++) {
		char *sign = strpbrk(*line, "=:");
		tia_text_add_value(inputs->text,
				   g_strstrip(g_strdelimit(sign ? sign + 1 : *line, "\"'", ' ')));
	}
}

static void add_content(TiaPrivateInputs *inputs, const char *absolute, gboolean may_be_data)
{
	GStatBuf info;
	if (g_stat(absolute, &info) < 0 || !S_ISREG(info.st_mode))
		return;
	inputs->has_file = TRUE;
	FILE *file = fopen(absolute, "rb");
	if (!file)
		return;
	gsize room = MIN((gsize)info.st_size, MAX_BYTES - inputs->size);
	g_autofree char *content = g_malloc(room + 1);
	gsize length = fread(content, 1, room, file);
	(void)fclose(file);
	content[length] = '\0';
	/*
	 * A binary file is not searched. That is harmless for a compiled library, but a database
	 * may hold private text.
	 */
	if (strlen(content) < length) {
		inputs->is_complete &= !may_be_data || g_str_has_prefix(content, "\177ELF");
		return;
	}
	inputs->size += length;
	inputs->is_complete &= length == (gsize)info.st_size;
	tia_text_add(inputs->text, content);
	if (length <= MAX_SETTINGS_BYTES)
		add_settings(inputs, content);
}

static void add_file(TiaPrivateInputs *inputs, const char *path)
{
	if (!g_hash_table_add(inputs->paths, g_strdup(path)))
		return;
	g_autofree char *absolute = tia_files_absolute(inputs->snapshot->files, path);
	if (!tia_tree_find(inputs->commit, path))
		tia_text_add_value(inputs->text, tia_path_name(path));
	add_content(inputs, absolute, TRUE);
}

/* Returns whether there is any. With no `text`, it only looks. */
static gboolean add_untracked_names(const TiaPrivateInputs *inputs, const char *dir, TiaText *text)
{
	g_autofree char *absolute = tia_files_absolute(inputs->snapshot->files, dir);
	g_autoptr(GDir) listing = g_dir_open(absolute, 0, NULL);
	gboolean has_any = FALSE;
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = tia_path_join(dir, name);
		if (tia_tree_holds(inputs->commit, path) || tia_is_bookkeeping(name))
			continue;
		has_any = TRUE;
		g_autofree char *stem = g_strndup(name, strcspn(name, "."));
		if (text)
			tia_text_add(text, name);
		if (text && (strlen(stem) < 4 || g_str_has_suffix(name, ".py")))
			tia_text_add_value(text, stem);
	}
	return has_any;
}

static void add_variables(TiaPrivateInputs *inputs, const char *key)
{
	for (char **entry = inputs->snapshot->environment; *entry; entry++) {
		g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
		if (!*parts || !parts[1] || !tia_variable_matches(key, *parts) ||
		    tia_variable_is_public(*parts))
			continue;
		if (!g_str_equal(key, *parts))
			tia_text_add(inputs->text, *parts);
		tia_text_add_value(inputs->text, parts[1]);
	}
}

TiaPrivateInputs *tia_private_inputs_new(TiaSnapshot *snapshot, const TiaTree *commit,
					 const TiaMap *map)
{
	TiaPrivateInputs *inputs = g_new(TiaPrivateInputs, 1);
	*inputs = (TiaPrivateInputs){
		.snapshot = snapshot,
		.commit = commit,
		.text = tia_text_new(),
		.paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.is_complete = TRUE};
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	for (guint i = 0; i < options->values->len; i++)
		tia_text_add_value(inputs->text, options->values->pdata[i]);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (file->flags & TIA_FILE_LOADED && !(file->flags & TIA_FILE_TESTS) &&
		    !tia_tree_find(commit, file->path))
			add_file(inputs, file->path);
	}
	return inputs;
}

void tia_private_inputs_free(TiaPrivateInputs *inputs)
{
	tia_text_free(inputs->text);
	g_hash_table_unref(inputs->paths);
	g_free(inputs);
}

gboolean tia_private_inputs_include(const TiaPrivateInputs *inputs, const TiaFact *fact)
{
	const TiaTreeEntry *entry = tia_tree_find(inputs->commit, fact->key);
	switch (fact->kind) {
	case TIA_FACT_VARIABLE:
		if (tia_variable_is_public(fact->key) || fact->flags & TIA_FACT_SHOWN)
			return FALSE;
		return fact->value || (inputs->has_file && tia_text_has(inputs->text, fact->key));
	case TIA_FACT_READ:
	case TIA_FACT_CONFIG:
		if (entry)
			return fact->kind == TIA_FACT_READ && fact->value != entry->digest;
		return fact->value && !tia_tree_has_dir(inputs->commit, fact->key);
	case TIA_FACT_LIST:
		return add_untracked_names(inputs, fact->key, NULL);
	default:
		return fact->kind == TIA_FACT_OPAQUE ||
		       (fact->kind == TIA_FACT_SITE && fact->value);
	}
}

void tia_private_inputs_add(TiaPrivateInputs *inputs, const TiaFact *fact)
{
	if (!tia_private_inputs_include(inputs, fact))
		return;
	if (fact->kind == TIA_FACT_VARIABLE)
		add_variables(inputs, fact->key);
	if (fact->kind == TIA_FACT_READ || fact->kind == TIA_FACT_CONFIG)
		add_file(inputs, fact->key);
	if (fact->kind == TIA_FACT_LIST)
		add_untracked_names(inputs, fact->key, inputs->text);
	const GPtrArray *dirs =
		fact->kind == TIA_FACT_SITE ? inputs->snapshot->interpreter->path : NULL;
	for (guint i = 0; dirs && i < dirs->len; i++) {
		g_autofree char *file = g_build_filename(dirs->pdata[i], fact->key, NULL);
		add_content(inputs, file, FALSE);
	}
}
