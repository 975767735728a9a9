#include "inputs/snapshot.h"

#include "git/environment.h"
#include "git/key.h"
#include "inputs/checkout.h"
#include "inputs/config-sections.h"
#include "inputs/cython.h"
#include "inputs/edits.h"
#include "inputs/launcher.h"
#include "inputs/lines.h"
#include "inputs/pins.h"
#include "inputs/pytest-options.h"
#include "inputs/variables.h"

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
	TiaSnapshot *snapshot = (TiaSnapshot *)inputs;
	if (!snapshot->corpus) {
		/* This question is not worth starting Python for. */
		g_autoptr(TiaInterpreter) recalled =
			snapshot->interpreter ? NULL : tia_interpreter_recall(snapshot->project);
		snapshot->corpus = tia_corpus_new(
			snapshot->files, recalled ? recalled : snapshot->interpreter, outsiders);
	}
	return tia_corpus_may_spell(snapshot->corpus, name);
}

static void find_decided(TiaInputs *inputs, const char *path, const GArray *facts,
			 gboolean *is_decided)
{
	tia_find_decided(((TiaSnapshot *)inputs)->files, path, facts, is_decided);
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
	snapshot->files = tia_files_new(project->repo, tree);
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
	g_clear_pointer(&snapshot->corpus, tia_corpus_free);
	g_clear_pointer(&snapshot->cython, tia_cython_free);
	g_hash_table_unref(snapshot->outlines);
	g_hash_table_unref(snapshot->observed);
	g_clear_error(&snapshot->error);
	g_clear_pointer(&snapshot->interpreter, tia_interpreter_free);
	g_strfreev(snapshot->environment);
	g_free(snapshot->commit);
	tia_files_free(snapshot->files);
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
	tia_files_forget(snapshot->files);
}

TiaCython *tia_snapshot_cython(TiaSnapshot *snapshot)
{
	if (!snapshot->cython)
		snapshot->cython = tia_cython_new(snapshot->files);
	return snapshot->cython;
}

static TiaDigest observe_options(const TiaSnapshot *snapshot, const char *key)
{
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	if (g_str_equal(key, TIA_CAPTURE_OPTIONS))
		return options->capture;
	if (!g_str_equal(key, TIA_VERDICT_OPTIONS))
		return options->digest;
	/* It goes into notes as it is. */
	return options->verdict ? tia_key_digest(tia_repo_key(snapshot->project->repo), key,
						 options->verdict)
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
	if (kind <= TIA_FACT_CONFIG && tia_files_is_unknown(snapshot->files, key))
		return TIA_DIGEST_UNKNOWN;
	switch (kind) {
	case TIA_FACT_PROBE:
		return tia_observe_probe(snapshot->files, key);
	case TIA_FACT_LIST:
		return tia_observe_list(snapshot->files, key);
	case TIA_FACT_MODULE:
		return tia_observe_module(snapshot->files, key);
	case TIA_FACT_CONFIG:
		return tia_observe_config(snapshot->files, key);
	case TIA_FACT_VARIABLE:
		/* Only its start shows what a launcher sets. */
		return tia_snapshot_interpreter(snapshot)
			       ? tia_observe_variable(snapshot->environment,
						      tia_project_home(snapshot->project), key)
			       : TIA_DIGEST_UNKNOWN;
	case TIA_FACT_CYTHON:
		return tia_cython_observe(tia_snapshot_cython(snapshot), key);
	case TIA_FACT_CHECKOUT:
		return tia_observe_checkout(snapshot->files, snapshot->commit, key);
	case TIA_FACT_LINE:
		return tia_observe_line(snapshot->files, key);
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
	if (kind == TIA_FACT_READ)
		return tia_files_digest(snapshot->files, key);
	g_autofree char *identity = g_strdup_printf("%d %s", kind, key);
	const TiaDigest *known = g_hash_table_lookup(snapshot->observed, identity);
	if (known)
		return *known;
	TiaDigest value = observe_afresh(snapshot, kind, key);
	g_hash_table_insert(snapshot->observed, g_steal_pointer(&identity),
			    g_memdup2(&value, sizeof value));
	return value;
}
