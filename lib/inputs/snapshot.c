#include "inputs/snapshot.h"

#include "git/key.h"
#include "git/objects.h"
#include "inputs/cython.h"
#include "inputs/edits.h"
#include "inputs/launcher.h"
#include "inputs/observers.h"
#include "inputs/options.h"
#include "inputs/submodules.h"

static TiaDigest observe(TiaInputs *inputs, TiaFactKind kind, const char *key)
{
	return tia_snapshot_observe((TiaSnapshot *)inputs, kind, key);
}

static const TiaOutline *outline(TiaInputs *inputs, const char *path)
{
	return tia_snapshot_outline((TiaSnapshot *)inputs, path);
}

static void expect(TiaInputs *inputs, const GPtrArray *paths)
{
	tia_snapshot_load_outlines((TiaSnapshot *)inputs, paths);
}

static gboolean may_spell(TiaInputs *inputs, const TiaOutsiders *outsiders, const char *name)
{
	return tia_observe_spelling((TiaSnapshot *)inputs, outsiders, name);
}

static void find_decided(TiaInputs *inputs, const char *path, const GArray *facts,
			 gboolean *is_decided)
{
	tia_find_decided((TiaSnapshot *)inputs, path, facts, is_decided);
}

static void free_outline(gpointer outline)
{
	if (outline)
		tia_outline_free(outline);
}

TiaSnapshot *tia_snapshot_new(TiaProject *project, TiaTree *tree,
			      const char *const *pytest_arguments)
{
	static const char *const none[] = {NULL};
	TiaSnapshot *snapshot = g_new0(TiaSnapshot, 1);
	snapshot->inputs =
		(TiaInputs){tree, observe, outline, expect, may_spell, find_decided, NULL, NULL};
	snapshot->project = project;
	snapshot->tree = tree;
	snapshot->pytest_arguments = pytest_arguments ? pytest_arguments : none;
	snapshot->environment = tia_test_environment();
	snapshot->observed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	snapshot->outlines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_outline);
	snapshot->start_time = g_get_real_time();
	return snapshot;
}

TiaSnapshot *tia_snapshot_of_work_tree(TiaProject *project, const char *const *pytest_arguments,
				       GError **error)
{
	gint64 start_time = g_get_real_time();
	TiaTree *tree = tia_tree_of_work_tree(project->repo, error);
	if (!tree)
		return NULL;
	TiaSnapshot *snapshot = tia_snapshot_new(project, tree, pytest_arguments);
	snapshot->start_time = start_time;
	return snapshot;
}

TiaSnapshot *tia_snapshot_of_commit(TiaProject *project, const char *commit,
				    const char *const *pytest_arguments, GError **error)
{
	TiaTree *tree = tia_tree_of_commit(project->repo, commit, error);
	if (!tree)
		return NULL;
	TiaSnapshot *snapshot = tia_snapshot_new(project, tree, pytest_arguments);
	snapshot->commit = g_strdup(commit);
	return snapshot;
}

void tia_snapshot_free(TiaSnapshot *snapshot)
{
	tia_survey_clear(&snapshot->survey);
	g_clear_pointer(&snapshot->other_submodules, g_ptr_array_unref);
	g_clear_pointer(&snapshot->corpus, tia_corpus_free);
	g_clear_pointer(&snapshot->cython, tia_cython_free);
	g_hash_table_unref(snapshot->outlines);
	g_hash_table_unref(snapshot->observed);
	g_clear_error(&snapshot->error);
	g_clear_pointer(&snapshot->interpreter, tia_interpreter_free);
	g_strfreev(snapshot->environment);
	g_free(snapshot->commit);
	g_clear_pointer(&snapshot->work_tree, tia_tree_free);
	g_clear_pointer(&snapshot->tree, tia_tree_free);
	g_free(snapshot);
}

static void adopt_interpreter(TiaSnapshot *snapshot, TiaInterpreter *interpreter)
{
	snapshot->interpreter = interpreter;
	g_strfreev(snapshot->environment);
	snapshot->environment = tia_launcher_environment(interpreter ? interpreter->answer : NULL);
}

const TiaInterpreter *tia_snapshot_interpreter(TiaSnapshot *snapshot)
{
	if (!snapshot->interpreter && !snapshot->error)
		adopt_interpreter(snapshot,
				  tia_interpreter_probe(snapshot->project, &snapshot->error));
	return snapshot->interpreter;
}

void tia_snapshot_set_interpreter(TiaSnapshot *snapshot, TiaInterpreter *interpreter)
{
	g_clear_pointer(&snapshot->interpreter, tia_interpreter_free);
	adopt_interpreter(snapshot, interpreter);
	g_hash_table_remove_all(snapshot->observed);
}

char *tia_snapshot_absolute(const TiaSnapshot *snapshot, const char *path)
{
	return g_build_filename(*path == '/' ? "/" : snapshot->project->repo->root, path, NULL);
}

static TiaDigest observe_options(const TiaSnapshot *snapshot, const char *key)
{
	g_autoptr(TiaOptions) options =
		tia_options_new(snapshot->project, snapshot->pytest_arguments);
	if (!g_str_equal(key, TIA_VERDICT_OPTIONS))
		return options->digest;
	/* It goes into notes as it is. */
	return options->verdict
		       ? tia_key_digest(tia_key_of(snapshot->project->repo), key, options->verdict)
		       : TIA_DIGEST_ABSENT;
}

static TiaDigest observe_installed(TiaSnapshot *snapshot, TiaFactKind kind, const char *key)
{
	if (!tia_snapshot_interpreter(snapshot))
		return TIA_DIGEST_UNKNOWN;
	TiaDigest value = tia_interpreter_observe(snapshot->interpreter, kind, key);
	TiaDigest edits = kind == TIA_FACT_PACKAGE
				  ? tia_edits_digest(snapshot->project, snapshot->interpreter, key)
				  : TIA_DIGEST_ABSENT;
	return edits ? tia_digest_mix(value, edits) : value;
}

static TiaDigest observe_afresh(TiaSnapshot *snapshot, TiaFactKind kind, const char *key)
{
	if (kind <= TIA_FACT_CONFIG && !snapshot->is_bare &&
	    tia_is_in_other_submodule(snapshot, key))
		return TIA_DIGEST_UNKNOWN;
	switch (kind) {
	case TIA_FACT_READ:
		return tia_observe_read(snapshot, key);
	case TIA_FACT_PROBE:
		return tia_observe_probe(snapshot, key);
	case TIA_FACT_LIST:
		return tia_observe_list(snapshot, key);
	case TIA_FACT_MODULE:
		return tia_observe_module(snapshot, key);
	case TIA_FACT_CONFIG:
		return tia_observe_config(snapshot, key);
	case TIA_FACT_VARIABLE:
		/* Only its start shows what a launcher sets. */
		return tia_snapshot_interpreter(snapshot) ? tia_observe_variable(snapshot, key)
							  : TIA_DIGEST_UNKNOWN;
	case TIA_FACT_CYTHON:
		return tia_cython_observe(tia_cython_of(snapshot), key);
	case TIA_FACT_CHECKOUT:
		return tia_observe_checkout(snapshot, key);
	case TIA_FACT_LINE:
		return tia_observe_line(snapshot, key);
	case TIA_FACT_OPTIONS:
		return observe_options(snapshot, key);
	case TIA_FACT_PACKAGE:
	case TIA_FACT_SITE:
	case TIA_FACT_PYTHON:
		return observe_installed(snapshot, kind, key);
	default:
		return TIA_DIGEST_ABSENT;
	}
}

TiaDigest tia_snapshot_observe(TiaSnapshot *snapshot, TiaFactKind kind, const char *key)
{
	g_autofree char *identity = g_strdup_printf("%d %s", kind, key);
	const TiaDigest *known = g_hash_table_lookup(snapshot->observed, identity);
	if (known)
		return *known;
	TiaDigest value = observe_afresh(snapshot, kind, key);
	g_hash_table_insert(snapshot->observed, g_steal_pointer(&identity),
			    g_memdup2(&value, sizeof value));
	return value;
}

GBytes *tia_snapshot_read(TiaSnapshot *snapshot, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, path);
	if (entry && !snapshot->tree->is_work_tree && !tia_tree_entry_is_link(entry))
		return entry->blob
			       ? tia_objects_read_blob(snapshot->project->repo, entry->blob, NULL)
			       : NULL;
	if (!entry && tia_snapshot_observe(snapshot, TIA_FACT_READ, path) <= TIA_DIGEST_UNKNOWN)
		return NULL;
	g_autofree char *absolute = tia_snapshot_absolute(snapshot, path);
	char *content;
	gsize length;
	if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(absolute, &content, &length, NULL))
		return NULL;
	return g_bytes_new_take(content, length);
}
