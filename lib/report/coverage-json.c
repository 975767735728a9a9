#include "report/coverage.h"

#include "coverage/notes.h"
#include "report/text.h"

#include <math.h>

void tia_print_coverage_json(FILE *out, json_t *value)
{
	tia_print_json(out, value, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
	json_decref(value);
}

static json_t *strings_json(const GPtrArray *strings)
{
	json_t *list = json_array();
	for (guint i = 0; i < strings->len; i++)
		json_array_append_new(list, tia_json_string(strings->pdata[i]));
	return list;
}

static json_t *ratio_json(TiaRatio ratio)
{
	guint64 tenths = ratio.total ? 1000 * ratio.covered / ratio.total : 0;
	return json_pack("{sI sI so}", "covered", (json_int_t)ratio.covered, "total",
			 (json_int_t)ratio.total, "percent",
			 ratio.total ? json_real((double)tenths / 10) : json_null());
}

static json_t *with_totals(json_t *object, TiaCoverageTotals totals)
{
	json_object_set_new(object, "lines", ratio_json(totals.lines));
	json_object_set_new(object, "branches", ratio_json(totals.branches));
	return object;
}

json_t *tia_coverage_status_json(const TiaCoverageStatus *status)
{
	const TiaCoverage *coverage = status->coverage;
	if (!coverage)
		return with_totals(json_pack("{sn s[] s[]}", "commit", "trend", "files"),
				   (TiaCoverageTotals){0});
	json_t *answer =
		with_totals(json_pack("{ss sb so si sb}", "commit", coverage->commit,
				      "uncommitted_changes", tia_coverage_has_edits(coverage),
				      "reports", strings_json(coverage->reports), "tests",
				      tia_coverage_count_tests(coverage), "contexts_look_truncated",
				      coverage->is_truncated),
			    tia_coverage_totals(coverage));
	json_t *trend = json_array();
	for (guint i = 0; i < status->trend->len; i++) {
		const TiaTrendPoint *point = &g_array_index(status->trend, TiaTrendPoint, i);
		json_t *entry =
			json_pack("{ss sI sb}", "commit", point->commit, "time",
				  (json_int_t)point->time, "uncommitted_changes", point->has_edits);
		json_array_append_new(trend, with_totals(entry, point->totals));
	}
	json_t *files = json_array();
	TIA_EACH_NODE (node, coverage->files) {
		json_t *entry = json_pack("{so}", "path", tia_json_string(g_tree_node_key(node)));
		json_array_append_new(files,
				      with_totals(entry, tia_file_totals(g_tree_node_value(node))));
	}
	json_object_set_new(answer, "trend", trend);
	json_object_set_new(answer, "files", files);
	return answer;
}

static json_t *finding_json(const TiaFinding *finding, const char *tests_key)
{
	return json_pack("{so si si so}", "path", tia_json_string(finding->path), "first_line",
			 finding->first, "last_line", finding->last, tests_key,
			 strings_json(finding->tests));
}

static json_t *change_json(const TiaPatch *patch)
{
	return json_pack("{ss? ss sb}", "from", patch->from, "to", patch->to, "work_tree",
			 patch->newer->is_work_tree);
}

json_t *tia_gate_json(const TiaGate *gate)
{
	json_t *files = json_array();
	for (guint i = 0; i < gate->files->len; i++) {
		const TiaFileShare *file = &g_array_index(gate->files, TiaFileShare, i);
		json_array_append_new(files,
				      json_pack("{so so}", "path", tia_json_string(file->path),
						"lines", ratio_json(file->lines)));
	}
	json_t *uncovered = json_array();
	for (guint i = 0; i < gate->uncovered->len; i++) {
		const TiaStretch *stretch = &g_array_index(gate->uncovered, TiaStretch, i);
		const TiaFinding finding = {stretch->path, stretch->first, stretch->last,
					    stretch->tests};
		json_array_append_new(uncovered, finding_json(&finding, "tests_to_extend"));
	}
	return json_pack("{so so so so so so so so so}", "change", change_json(gate->patch),
			 "source", tia_json_string(gate->source), "lines", ratio_json(gate->lines),
			 "fail_under",
			 gate->threshold < 0 ? json_null() : json_real(gate->threshold), "passed",
			 gate->outdated->len ? json_null() : json_boolean(tia_gate_passes(gate)),
			 "files", files, "uncovered", uncovered, "absent",
			 strings_json(gate->absent), "outdated", strings_json(gate->outdated));
}

static json_t *spot_json(const TiaSpot *spot)
{
	return json_pack("{so ss? sf si si so sb}", "path", tia_json_string(spot->path), "severity",
			 spot->risk == TIA_RISK_NONE ? NULL : tia_risk_name(spot->risk), "score",
			 round(spot->score * 10) / 10, "commits", spot->commits, "dependents",
			 spot->dependents, "lines", ratio_json(spot->lines), "no_test_reaches",
			 spot->is_unreached);
}

json_t *tia_hotspots_json(const TiaHotspots *hotspots, guint limit)
{
	json_t *untested = json_array();
	json_t *gaps = json_array();
	for (guint i = 0; i < hotspots->spots->len; i++) {
		const TiaSpot *spot = tia_hotspots_at(hotspots, i);
		if (spot->risk != TIA_RISK_NONE && json_array_size(untested) < limit)
			json_array_append_new(untested, spot_json(spot));
		if (spot->is_gap && json_array_size(gaps) < limit)
			json_array_append_new(gaps, spot_json(spot));
	}
	return json_pack("{so si si so so}", "source", tia_json_string(hotspots->source), "days",
			 hotspots->days, "min_commits", hotspots->busy, "hotspots", untested,
			 "gaps", gaps);
}

static json_t *findings_json(const GArray *findings, const char *tests_key)
{
	json_t *list = json_array();
	for (guint i = 0; i < findings->len; i++)
		json_array_append_new(
			list, finding_json(&g_array_index(findings, TiaFinding, i), tests_key));
	return list;
}

json_t *tia_review_json(const TiaReview *review)
{
	const TiaPlan *plan = review->plan;
	g_autoptr(GArray) reasons = tia_reasons_of(plan);
	json_t *groups = json_array();
	for (guint i = 0; i < reasons->len; i++) {
		const TiaReason *reason = &g_array_index(reasons, TiaReason, i);
		json_array_append_new(groups, json_pack("{so so}", "reason",
							tia_json_string(reason->reason), "tests",
							strings_json(reason->tests)));
	}
	g_autofree char *why_all = plan->run_all ? tia_cause_summary(plan->run_all) : NULL;
	json_t *answer =
		json_pack("{so ss so sb so so so}", "change", change_json(review->patch), "basis",
			  review->basis, "source", tia_json_string(plan->source), "run_all",
			  why_all != NULL, "run_all_reason", tia_json_string(why_all),
			  "tests_to_run", groups, "caveats", strings_json(plan->caveats));
	json_object_set_new(answer, "tests_to_update", strings_json(review->to_update));
	json_object_set_new(answer, "untested_changes",
			    findings_json(review->untested, "tests_to_extend"));
	json_object_set_new(answer, "covered_but_tests_untouched",
			    findings_json(review->untouched, "test_files"));
	json_object_set_new(answer, "no_data", strings_json(review->unknown));
	json_object_set_new(answer, "patch_coverage",
			    review->gate ? tia_gate_json(review->gate) : json_null());
	return answer;
}
