#include "drift/findings.h"

#include "drift/choice.h"

json_t *tia_drift_report_new(const char *before, const char *after,
			     const TiaDriftRecording *recording)
{
	return json_pack("{sb ss ss? s{si si si si si} s[] s{} s[] s[] s[] s[]}", "drift", FALSE,
			 "before", before, "after", after, "inputs", "recorded",
			 recording->inputs->len, "same", 0, "different", 0, "quarantined", 0,
			 "not_compared", 0, "differences", "broken_imports", "removed",
			 "signatures", "not_covered", "quarantined");
}

static json_t *add_entry(json_t *report, const char *list, const char *path, const char *label)
{
	g_autofree char *valid_path = g_utf8_make_valid(path, -1);
	g_autofree char *valid_label = g_utf8_make_valid(label, -1);
	json_t *entry = json_pack("{ss ss}", "path", valid_path, "function", valid_label);
	json_array_append_new(json_object_get(report, list), entry);
	return entry;
}

static void set_number(json_t *object, const char *key, guint number)
{
	json_object_set_new(object, key, json_integer(number));
}

static guint count_inputs(const TiaDriftRecording *recording, const GArray *inputs,
			  const TiaDriftChange *change)
{
	guint count = 0;
	guint last = G_MAXUINT;
	gboolean is_it = FALSE;
	for (guint i = 0; i < inputs->len; i++) {
		guint function = tia_drift_input(inputs, i)->function;
		const json_t *about = json_array_get(recording->functions, function);
		if (function != last)
			is_it = g_str_equal(tia_drift_text(about, "label"), change->label) &&
				g_str_equal(tia_drift_text(about, "path"), change->path);
		last = function;
		count += is_it;
	}
	return count;
}

void tia_drift_add_interface_change(json_t *report, const TiaDriftRecording *recording,
				    const TiaDriftChange *change, const json_t *before,
				    const json_t *after)
{
	json_t *old = json_object_get(before, "call");
	json_t *new = json_object_get(after, "call");
	if (change->kind == TIA_DRIFT_REMOVED && !new) {
		gboolean breaks = count_inputs(recording, recording->inputs, change) &&
				  !tia_drift_is_private(change->path, change->label);
		json_object_set_new(add_entry(report, "removed", change->path, change->label),
				    "is_difference", json_boolean(breaks));
		if (breaks)
			json_object_set_new(report, "drift", json_true());
	} else if (!json_equal(old, new)) {
		json_t *entry = add_entry(report, "signatures", change->path, change->label);
		json_object_set(entry, "before", old ? old : json_null());
		json_object_set(entry, "after", new ? new : json_null());
	}
}

/* The text of the part of an explained outcome that has this name, or NULL. */
static json_t *part_named(const json_t *parts, const json_t *name)
{
	for (gsize i = 0; i < json_array_size(parts); i++)
		if (json_equal(json_array_get(json_array_get(parts, i), 0), name))
			return json_array_get(json_array_get(parts, i), 1);
	return NULL;
}

static json_t *differing_parts(const json_t *before, const json_t *after)
{
	const json_t *parts[] = {json_object_get(before, "parts"), json_object_get(after, "parts")};
	gboolean is_fatal =
		tia_drift_has_status(before, "fatal") || tia_drift_has_status(after, "fatal");
	json_t *differing = json_array();
	for (int side = TIA_DRIFT_BEFORE; side <= TIA_DRIFT_AFTER; side++)
		for (gsize i = 0; i < json_array_size(parts[side]); i++) {
			json_t *name = json_array_get(json_array_get(parts[side], i), 0);
			json_t *old = part_named(parts[TIA_DRIFT_BEFORE], name);
			json_t *new = part_named(parts[TIA_DRIFT_AFTER], name);
			/* A parameter may only have been renamed. */
			const json_t *opposite = json_array_get(json_array_get(parts[!side], i), 1);
			gboolean is_listed = side == TIA_DRIFT_AFTER && old;
			if (is_listed || json_equal(old, new) ||
			    (!(old && new) && (is_fatal || json_equal(old ? old : new, opposite))))
				continue;
			json_array_append_new(differing, json_pack("{sO sO? sO?}", "part", name,
								   "before", old, "after", new));
		}
	return differing;
}

static json_t *add_function(json_t *report, const char *list, const json_t *function)
{
	const char *accessor = tia_drift_text(function, "accessor");
	g_autofree char *label = g_strconcat(tia_drift_text(function, "label"),
					     *accessor ? "." : "", accessor, NULL);
	return add_entry(report, list, tia_drift_text(function, "path"), label);
}

static void add_verdicts(json_t *report, const json_t *function, const guint *counts,
			 const json_t *example)
{
	if (counts[TIA_DRIFT_QUARANTINED])
		set_number(add_function(report, "quarantined", function), "inputs",
			   counts[TIA_DRIFT_QUARANTINED]);
	if (!counts[TIA_DRIFT_DIFFERENT])
		return;
	const json_t *before = json_array_get(example, TIA_DRIFT_BEFORE);
	const json_t *after = json_array_get(example, TIA_DRIFT_AFTER);
	json_t *entry = add_function(report, "differences", function);
	set_number(entry, "different", counts[TIA_DRIFT_DIFFERENT]);
	set_number(entry, "compared", counts[TIA_DRIFT_DIFFERENT] + counts[TIA_DRIFT_SAME]);
	json_object_set_new(entry, "input",
			    json_string(tia_drift_text(
				    json_object_get(before, "call") ? before : after, "call")));
	json_object_set_new(entry, "outcome", differing_parts(before, after));
	json_object_set_new(report, "drift", json_true());
}

/* Whether the function has come from another place, by whose name it was replayed. */
static gboolean has_moved_here(const TiaDriftRecording *recording, const TiaDriftChanges *changes,
			       const GArray *compared, const TiaDriftChange *change)
{
	for (guint i = 0; change->kind == TIA_DRIFT_ADDED && i < changes->functions->len; i++) {
		const TiaDriftChange *other = changes->functions->pdata[i];
		if (other->kind == TIA_DRIFT_REMOVED && g_str_equal(other->label, change->label) &&
		    count_inputs(recording, compared, other))
			return TRUE;
	}
	return FALSE;
}

static void add_uncovered(json_t *report, const TiaDriftRecording *recording,
			  const TiaDriftChanges *changes, const GArray *compared)
{
	for (guint i = 0; i < changes->functions->len; i++) {
		const TiaDriftChange *change = changes->functions->pdata[i];
		if (change->kind == TIA_DRIFT_REMOVED ||
		    !tia_drift_scope_holds(&recording->scope, change->path) ||
		    count_inputs(recording, compared, change) ||
		    has_moved_here(recording, changes, compared, change))
			continue;
		const char *reason = change->kind == TIA_DRIFT_ADDED ? "new" : "no recorded input";
		if (change->kind != TIA_DRIFT_ADDED &&
		    count_inputs(recording, recording->inputs, change))
			reason = "no input could be compared";
		g_autofree char *place = tia_drift_place(change->path, change->label);
		json_t *entry = add_entry(report, "not_covered", change->path, change->label);
		set_number(entry, "line", change->line);
		json_object_set_new(entry, "reason", json_string(reason));
		set_number(entry, "inputs_of_callers",
			   tia_drift_count_reaching(recording, compared, place));
	}
}

void tia_drift_add_comparison(json_t *report, const TiaDriftRecording *recording,
			      const TiaDriftChanges *changes, const GArray *inputs,
			      const TiaDriftComparison *comparison)
{
	static const char *const names[] = {"same", "different", "quarantined", "not_compared"};
	guint totals[TIA_DRIFT_N_VERDICTS] = {0};
	g_autoptr(GArray) compared = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	for (guint i = 0; i < inputs->len;) {
		guint function = tia_drift_input(inputs, i)->function;
		guint counts[TIA_DRIFT_N_VERDICTS] = {0};
		for (; i < inputs->len && tia_drift_input(inputs, i)->function == function; i++) {
			TiaDriftVerdict verdict = comparison->verdicts[i];
			counts[verdict]++;
			totals[verdict]++;
			if (verdict == TIA_DRIFT_SAME || verdict == TIA_DRIFT_DIFFERENT)
				g_array_append_vals(compared, tia_drift_input(inputs, i), 1);
		}
		add_verdicts(report, json_array_get(recording->functions, function), counts,
			     g_hash_table_lookup(comparison->examples, GUINT_TO_POINTER(function)));
	}
	for (int verdict = 0; verdict < TIA_DRIFT_N_VERDICTS; verdict++)
		set_number(json_object_get(report, "inputs"), names[verdict], totals[verdict]);
	json_object_set(report, "broken_imports", comparison->broken_imports);
	if (json_object_size(comparison->broken_imports))
		json_object_set_new(report, "drift", json_true());
	add_uncovered(report, recording, changes, compared);
}
