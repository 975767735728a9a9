#include "run/job.h"

#include "git/key.h"
#include "inputs/launcher.h"
#include "run/fillers.h"

static json_t *array_of(const GPtrArray *strings)
{
	json_t *array = json_array();
	for (guint i = 0; strings && i < strings->len; i++)
		json_array_append_new(array, tia_json_string(strings->pdata[i]));
	return array;
}

GHashTable *tia_job_prunable(const TiaSelection *selection, gboolean wants_excluded)
{
	GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
	const TiaPlan *plan = selection->plan;
	/* A file that was collected and held no test, as under --doctest-modules, is known too. */
	const TiaMap *map = selection->impact ? selection->evidence->map : NULL;
	for (guint i = 0; map && i < map->files->len; i++)
		if (tia_map_file(map, i)->flags & TIA_FILE_TESTS)
			g_hash_table_add(paths, (char *)tia_map_file(map, i)->path);
	for (guint i = 0; i < plan->choices->len; i++)
		g_hash_table_add(paths, (char *)tia_plan_choice(plan, i)->path);
	for (guint i = 0; i < plan->collects->len; i++)
		g_hash_table_remove(paths, tia_plan_collect(plan, i)->path);
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (choice->cause || (choice->is_excluded && wants_excluded))
			g_hash_table_remove(paths, choice->path);
	}
	return paths;
}

static void leave_out(const TiaJob *job, const TiaPlan *plan, json_t *prune, json_t *skip)
{
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (!choice->cause && !choice->is_excluded &&
		    !g_hash_table_contains(job->pruned, choice->path))
			json_array_append_new(skip, tia_json_string(choice->id));
	}
	GHashTableIter each;
	g_hash_table_iter_init(&each, job->pruned);
	for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
		json_array_append_new(prune, tia_json_string(path));
}

/* The recorder finds a hidden id by the digest in its token. */
static void add_hidden_ids(json_t *orders, const TiaMap *map, TiaRepo *repo)
{
	json_t *hidden = json_object();
	for (guint i = 0; map && i < map->tests->len; i++) {
		const char *id = tia_map_test(map, i)->id;
		const char *token = tia_token_find(id);
		if (token)
			json_object_setn_new(hidden, token + TIA_TOKEN_LENGTH - TIA_TOKEN_DIGITS,
					     TIA_TOKEN_DIGITS, tia_json_string(id));
	}
	if (json_object_size(hidden))
		json_object_set_new(orders, "secret",
				    json_string(tia_key_token_secret(tia_repo_key(repo))));
	json_object_set_new(orders, "hidden", hidden);
}

TiaJob *tia_job_new(const TiaSelection *selection, const TiaRunOptions *run,
		    const TiaPytestOptions *options)
{
	TiaJob *job = g_new0(TiaJob, 1);
	job->wants_everything = run->everything || selection->plan->run_all;
	job->leaves_out_nothing = job->wants_everything && !run->shard;
	job->pruned = job->wants_everything
			      ? g_hash_table_new(g_str_hash, g_str_equal)
			      : tia_job_prunable(selection, options->filters || options->narrows);
	json_t *prune = json_array();
	json_t *skip = json_array();
	if (!job->wants_everything)
		leave_out(job, selection->plan, prune, skip);
	job->orders = json_pack(
		"{so so so so so sb sb}", "fillers", tia_fillers_find(selection->snapshot), "prune",
		prune, "skip", skip, "compile",
		array_of(job->leaves_out_nothing ? NULL : selection->plan->compiles), "order",
		array_of(run->order), "reverse", run->reverse, "serial", FALSE);
	const TiaInterpreter *interpreter = selection->snapshot->interpreter;
	if (interpreter && !job->wants_everything)
		json_object_set_new(job->orders, "sessions",
				    json_integer(tia_launcher_sessions(interpreter->answer)));
	add_hidden_ids(job->orders, selection->evidence->map, selection->snapshot->project->repo);
	const TiaShard *shard = run->shard;
	if (shard)
		json_object_set_new(job->orders, "shard",
				    json_pack("{si si sO}", "index", (int)shard->index, "count",
					      (int)shard->count, "owners", shard->owners));
	return job;
}

TiaJob *tia_job_of_sequence(TiaSnapshot *snapshot, const TiaMap *map, const GPtrArray *ids)
{
	TiaJob *job = g_new0(TiaJob, 1);
	job->pruned = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) others = tia_map_tests_by_id(map);
	for (guint i = 0; i < ids->len; i++)
		g_hash_table_remove(others, ids->pdata[i]);
	json_t *skip = json_array();
	for (guint i = 0; i < map->tests->len; i++)
		if (g_hash_table_contains(others, tia_map_test(map, i)->id))
			json_array_append_new(skip, tia_json_string(tia_map_test(map, i)->id));
	job->orders = json_pack("{so s[] so s[] so sb sb}", "fillers", tia_fillers_find(snapshot),
				"prune", "skip", skip, "compile", "order", array_of(ids), "reverse",
				FALSE, "serial", TRUE);
	add_hidden_ids(job->orders, map, snapshot->project->repo);
	return job;
}

void tia_job_free(TiaJob *job)
{
	json_decref(job->orders);
	g_hash_table_unref(job->pruned);
	g_free(job);
}
