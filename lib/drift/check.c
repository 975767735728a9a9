#include "drift/check.h"

#include "drift/choice.h"
#include "drift/findings.h"
#include "drift/scratch.h"

/* Asks both versions about each function that was removed, or has new parameters. */
static gboolean add_interface_changes(json_t *report, const TiaDriftReplayer *replayer,
				      const TiaDriftChanges *changes, GError **error)
{
	const TiaDriftRecording *recording = replayer->stage->recording;
	g_autoptr(GPtrArray) asked = g_ptr_array_new();
	g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	for (guint i = 0; i < changes->functions->len; i++) {
		TiaDriftChange *change = changes->functions->pdata[i];
		const char *module = tia_drift_module_of(recording, change->path);
		if ((change->kind != TIA_DRIFT_REMOVED && change->kind != TIA_DRIFT_RESIGNED) ||
		    !tia_drift_scope_holds(&recording->scope, change->path))
			continue;
		if (!module) {
			tia_drift_add_interface_change(report, recording, change, NULL, NULL);
			continue;
		}
		TiaDriftInput question = {.function = json_array_size(recording->functions)};
		json_array_append_new(recording->functions,
				      json_pack("{ss ss ss}", "module", module, "label",
						change->label, "accessor", ""));
		g_array_append_val(questions, question);
		g_ptr_array_add(asked, change);
	}
	if (!asked->len)
		return TRUE;
	g_autoptr(TiaDriftReplay) before =
		tia_drift_replay(replayer, TIA_DRIFT_BEFORE, questions, FALSE, error);
	g_autoptr(TiaDriftReplay) after =
		before ? tia_drift_replay(replayer, TIA_DRIFT_AFTER, questions, FALSE, error)
		       : NULL;
	for (guint i = 0; after && i < asked->len; i++)
		tia_drift_add_interface_change(report, recording, asked->pdata[i],
					       before->answers->pdata[i], after->answers->pdata[i]);
	return after != NULL;
}

/* A private function's callers change with its parameters, so its old inputs no longer arise. */
static GArray *without_obsolete(const TiaDriftRecording *recording, const GArray *inputs,
				const json_t *report)
{
	g_autoptr(GHashTable) obsolete =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const json_t *signatures = json_object_get(report, "signatures");
	for (gsize i = 0; i < json_array_size(signatures); i++) {
		const char *path = tia_drift_text(json_array_get(signatures, i), "path");
		const char *label = tia_drift_text(json_array_get(signatures, i), "function");
		if (tia_drift_is_private(path, label))
			g_hash_table_add(obsolete, tia_drift_place(path, label));
	}
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	for (guint i = 0; i < inputs->len; i++) {
		const TiaDriftInput *input = tia_drift_input(inputs, i);
		g_autofree char *place = tia_drift_place_of(recording, input->function);
		if (!g_hash_table_contains(obsolete, place))
			g_array_append_vals(kept, input, 1);
	}
	return kept;
}

static json_t *check_stage(TiaProject *project, const TiaDriftCheckOptions *options,
			   const TiaDriftReplayer *replayer, GError **error)
{
	const TiaDriftRecording *recording = replayer->stage->recording;
	g_autoptr(TiaDriftChanges) changes = tia_drift_changes_of(replayer->stage, error);
	if (!changes)
		return NULL;
	g_autoptr(GArray) chosen =
		options->replays_all ? g_array_ref(recording->inputs)
				     : tia_drift_choose(project, replayer->stage, changes,
							options->before, options->after, error);
	g_autoptr(json_t) report = tia_drift_report_new(options->before, options->after, recording);
	if (!chosen || !add_interface_changes(report, replayer, changes, error))
		return NULL;
	g_autoptr(GArray) inputs = without_obsolete(recording, chosen, report);
	g_autoptr(TiaDriftComparison) comparison = NULL;
	/* Even with no input to replay, a changed source may fail to import. */
	if (inputs->len || g_hash_table_size(changes->places)) {
		comparison = tia_drift_compare(replayer, inputs, options->tolerance, error);
		if (!comparison)
			return NULL;
		tia_drift_add_comparison(report, recording, changes, inputs, comparison);
	}
	return g_steal_pointer(&report);
}

json_t *tia_drift_check(TiaProject *project, const TiaDriftCheckOptions *options, GError **error)
{
	const TiaRepo *repo = project->repo;
	g_autofree char *old = tia_repo_commit(repo, options->before, error);
	g_autofree char *new =
		old && options->after ? tia_repo_commit(repo, options->after, error) : NULL;
	if (!old || (options->after && !new))
		return NULL;
	g_autoptr(TiaDriftRecording) recording = tia_drift_recording_load(project, error);
	g_autoptr(TiaTree) work_tree = recording ? tia_tree_of_work_tree(repo, error) : NULL;
	g_autoptr(TiaTree) before = work_tree ? tia_tree_of_commit(repo, old, error) : NULL;
	g_autoptr(TiaTree) after = before && new ? tia_tree_of_commit(repo, new, error) : NULL;
	if (!before || (new && !after))
		return NULL;
	g_autoptr(TiaDriftScratch) scratch = tia_drift_scratch_new(options->is_unconfined, error);
	if (!scratch)
		return NULL;
	g_autoptr(TiaDriftStage) stage = tia_drift_stage_new(
		repo, recording, scratch->path, work_tree, before, after ? after : work_tree);
	TiaDriftReplayer replayer = {
		.project = project,
		.stage = stage,
		.scratch = scratch,
		.timeout = options->timeout,
		.jobs = options->jobs,
		.marks_numbers = options->tolerance.relative > 0 || options->tolerance.absolute > 0,
	};
	TiaDriftCheckOptions resolved = *options;
	resolved.before = old;
	resolved.after = new;
	return check_stage(project, &resolved, &replayer, error);
}
