#include "inputs/live.h"

#include "git/key.h"
#include "git/objects.h"
#include "inputs/cython.h"
#include "inputs/edits.h"
#include "inputs/launcher.h"
#include "inputs/observers.h"
#include "inputs/options.h"
#include "inputs/submodules.h"

static TiaDigest observe(TiaWorld *world, TiaFactKind kind, const char *key)
{
	return tia_live_observe((TiaLive *)world, kind, key);
}

static const TiaOutline *outline(TiaWorld *world, const char *path)
{
	return tia_live_outline((TiaLive *)world, path);
}

static void expect(TiaWorld *world, const GPtrArray *paths)
{
	tia_live_load_outlines((TiaLive *)world, paths);
}

static gboolean may_spell(TiaWorld *world, const TiaOutsiders *outsiders, const char *name)
{
	return tia_observe_spelling((TiaLive *)world, outsiders, name);
}

static void find_decided(TiaWorld *world, const char *path, const GArray *facts,
			 gboolean *is_decided)
{
	tia_find_decided((TiaLive *)world, path, facts, is_decided);
}

static void free_outline(gpointer outline)
{
	if (outline)
		tia_outline_free(outline);
}

TiaLive *tia_live_new(TiaProject *project, TiaTree *tree, const char *const *pytest_arguments)
{
	static const char *const none[] = {NULL};
	TiaLive *live = g_new0(TiaLive, 1);
	live->world =
		(TiaWorld){tree, observe, outline, expect, may_spell, find_decided, NULL, NULL};
	live->project = project;
	live->tree = tree;
	live->pytest_arguments = pytest_arguments ? pytest_arguments : none;
	live->environment = tia_test_environment();
	live->observed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	live->outlines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_outline);
	live->start_time = g_get_real_time();
	return live;
}

TiaLive *tia_live_of_work_tree(TiaProject *project, const char *const *pytest_arguments,
			       GError **error)
{
	gint64 start_time = g_get_real_time();
	TiaTree *tree = tia_tree_of_work_tree(project->repo, error);
	if (!tree)
		return NULL;
	TiaLive *live = tia_live_new(project, tree, pytest_arguments);
	live->start_time = start_time;
	return live;
}

TiaLive *tia_live_of_commit(TiaProject *project, const char *commit,
			    const char *const *pytest_arguments, GError **error)
{
	TiaTree *tree = tia_tree_of_commit(project->repo, commit, error);
	if (!tree)
		return NULL;
	TiaLive *live = tia_live_new(project, tree, pytest_arguments);
	live->commit = g_strdup(commit);
	return live;
}

void tia_live_free(TiaLive *live)
{
	tia_survey_clear(&live->survey);
	g_clear_pointer(&live->other_submodules, g_ptr_array_unref);
	g_clear_pointer(&live->corpus, tia_corpus_free);
	g_clear_pointer(&live->cython, tia_cython_free);
	g_hash_table_unref(live->outlines);
	g_hash_table_unref(live->observed);
	g_clear_error(&live->error);
	g_clear_pointer(&live->interpreter, tia_interpreter_free);
	g_strfreev(live->environment);
	g_free(live->commit);
	g_clear_pointer(&live->work_tree, tia_tree_free);
	g_clear_pointer(&live->tree, tia_tree_free);
	g_free(live);
}

static void adopt_interpreter(TiaLive *live, TiaInterpreter *interpreter)
{
	live->interpreter = interpreter;
	g_strfreev(live->environment);
	live->environment = tia_launcher_environment(interpreter ? interpreter->answer : NULL);
}

const TiaInterpreter *tia_live_interpreter(TiaLive *live)
{
	if (!live->interpreter && !live->error)
		adopt_interpreter(live, tia_interpreter_probe(live->project, &live->error));
	return live->interpreter;
}

void tia_live_set_interpreter(TiaLive *live, TiaInterpreter *interpreter)
{
	g_clear_pointer(&live->interpreter, tia_interpreter_free);
	adopt_interpreter(live, interpreter);
	g_hash_table_remove_all(live->observed);
}

char *tia_live_absolute(const TiaLive *live, const char *path)
{
	return g_build_filename(*path == '/' ? "/" : live->project->repo->root, path, NULL);
}

static TiaDigest observe_options(const TiaLive *live, const char *key)
{
	g_autoptr(TiaOptions) options = tia_options_new(live->project, live->pytest_arguments);
	if (!g_str_equal(key, TIA_VERDICT_OPTIONS))
		return options->digest;
	/* It goes into notes as it is. */
	return options->verdict
		       ? tia_key_digest(tia_key_of(live->project->repo), key, options->verdict)
		       : TIA_DIGEST_ABSENT;
}

static TiaDigest observe_installed(TiaLive *live, TiaFactKind kind, const char *key)
{
	if (!tia_live_interpreter(live))
		return TIA_DIGEST_UNKNOWN;
	TiaDigest value = tia_interpreter_observe(live->interpreter, kind, key);
	TiaDigest edits = kind == TIA_FACT_PACKAGE
				  ? tia_edits_digest(live->project, live->interpreter, key)
				  : TIA_DIGEST_ABSENT;
	return edits ? tia_digest_mix(value, edits) : value;
}

static TiaDigest observe_afresh(TiaLive *live, TiaFactKind kind, const char *key)
{
	if (kind <= TIA_FACT_CONFIG && !live->is_bare && tia_is_in_other_submodule(live, key))
		return TIA_DIGEST_UNKNOWN;
	switch (kind) {
	case TIA_FACT_READ:
		return tia_observe_read(live, key);
	case TIA_FACT_PROBE:
		return tia_observe_probe(live, key);
	case TIA_FACT_LIST:
		return tia_observe_list(live, key);
	case TIA_FACT_MODULE:
		return tia_observe_module(live, key);
	case TIA_FACT_CONFIG:
		return tia_observe_config(live, key);
	case TIA_FACT_VARIABLE:
		/* Only its start shows what a launcher sets. */
		return tia_live_interpreter(live) ? tia_observe_variable(live, key)
						  : TIA_DIGEST_UNKNOWN;
	case TIA_FACT_CYTHON:
		return tia_cython_observe(tia_cython_of(live), key);
	case TIA_FACT_CHECKOUT:
		return tia_observe_checkout(live, key);
	case TIA_FACT_LINE:
		return tia_observe_line(live, key);
	case TIA_FACT_OPTIONS:
		return observe_options(live, key);
	case TIA_FACT_PACKAGE:
	case TIA_FACT_SITE:
	case TIA_FACT_PYTHON:
		return observe_installed(live, kind, key);
	default:
		return TIA_DIGEST_ABSENT;
	}
}

TiaDigest tia_live_observe(TiaLive *live, TiaFactKind kind, const char *key)
{
	g_autofree char *identity = g_strdup_printf("%d %s", kind, key);
	const TiaDigest *known = g_hash_table_lookup(live->observed, identity);
	if (known)
		return *known;
	TiaDigest value = observe_afresh(live, kind, key);
	g_hash_table_insert(live->observed, g_steal_pointer(&identity),
			    g_memdup2(&value, sizeof value));
	return value;
}

GBytes *tia_live_read(TiaLive *live, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(live->tree, path);
	if (entry && !live->tree->is_work_tree && !tia_tree_entry_is_link(entry))
		return entry->blob ? tia_objects_read_blob(live->project->repo, entry->blob, NULL)
				   : NULL;
	if (!entry && tia_live_observe(live, TIA_FACT_READ, path) <= TIA_DIGEST_UNKNOWN)
		return NULL;
	g_autofree char *absolute = tia_live_absolute(live, path);
	char *content;
	gsize length;
	if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(absolute, &content, &length, NULL))
		return NULL;
	return g_bytes_new_take(content, length);
}
