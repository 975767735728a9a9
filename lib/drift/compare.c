#include "drift/compare.h"

#include <math.h>

/*
 * A difference has to recur in fresh processes. One that is shown as an example has to recur in two
 * more, several times in each. A random result passes that about once in a million.
 */
#define EXAMPLE_ROUNDS 2
#define EXAMPLE_REPEATS 4

typedef struct {
	const TiaDriftReplayer *replayer;
	const GArray *inputs;
	TiaDriftTolerance tolerance;
	TiaDriftComparison *comparison;
	const TiaDriftReplay *first[2]; /* by side */
} Judge;

static gboolean has_outcome(const json_t *answer)
{
	return json_object_get(answer, "digest") != NULL;
}

static gboolean agree(const Judge *judge, const json_t *a, const json_t *b)
{
	const json_t *numbers = json_object_get(a, "numbers");
	const json_t *others = json_object_get(b, "numbers");
	if (!json_equal(json_object_get(a, "digest"), json_object_get(b, "digest")) ||
	    json_array_size(numbers) != json_array_size(others))
		return FALSE;
	for (gsize i = 0; i < json_array_size(numbers); i++) {
		double x = json_number_value(json_array_get(numbers, i));
		double y = json_number_value(json_array_get(others, i));
		double allowed = judge->tolerance.relative * MAX(fabs(x), fabs(y));
		if (fabs(x - y) > MAX(allowed, judge->tolerance.absolute))
			return FALSE;
	}
	return TRUE;
}

static TiaDriftVerdict first_verdict(const Judge *judge, guint input)
{
	const json_t *before = judge->first[TIA_DRIFT_BEFORE]->answers->pdata[input];
	const json_t *after = judge->first[TIA_DRIFT_AFTER]->answers->pdata[input];
	if (!has_outcome(before) || !has_outcome(after))
		return TIA_DRIFT_UNCOMPARED;
	if (!agree(judge, before, after))
		return TIA_DRIFT_DIFFERENT;
	return tia_drift_has_status(before, "fatal") ? TIA_DRIFT_UNCOMPARED : TIA_DRIFT_SAME;
}

static guint function_at(const Judge *judge, guint input)
{
	return tia_drift_input(judge->inputs, input)->function;
}

static void keep_example(const Judge *judge, guint input, TiaDriftSide side, json_t *answer)
{
	GHashTable *examples = judge->comparison->examples;
	gpointer function = GUINT_TO_POINTER(function_at(judge, input));
	if (!g_hash_table_contains(examples, function))
		g_hash_table_insert(examples, function, json_pack("[nn]"));
	json_array_set(g_hash_table_lookup(examples, function), side, answer);
}

/* The older version has to repeat itself. The newer may vary, as long as it still differs. */
static gboolean bears_out(const Judge *judge, guint input, TiaDriftSide side, const json_t *answer)
{
	const json_t *baseline = judge->first[TIA_DRIFT_BEFORE]->answers->pdata[input];
	return agree(judge, baseline, answer) == (side == TIA_DRIFT_BEFORE);
}

/* Replays the inputs with these indices, and quarantines those that go otherwise this time. */
static gboolean confirm(const Judge *judge, const GArray *indices, TiaDriftSide side,
			gboolean explains, GError **error)
{
	g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	for (guint i = 0; i < indices->len; i++)
		g_array_append_vals(
			inputs, tia_drift_input(judge->inputs, g_array_index(indices, guint, i)),
			1);
	if (!inputs->len)
		return TRUE;
	g_autoptr(TiaDriftReplay) replay =
		tia_drift_replay(judge->replayer, side, inputs, explains, error);
	for (guint i = 0; replay && i < indices->len; i++) {
		guint input = g_array_index(indices, guint, i);
		json_t *answer = replay->answers->pdata[i];
		TiaDriftVerdict *verdict = &judge->comparison->verdicts[input];
		if (!has_outcome(answer) || *verdict == TIA_DRIFT_UNCOMPARED)
			*verdict = TIA_DRIFT_UNCOMPARED;
		else if (!bears_out(judge, input, side, answer))
			*verdict = TIA_DRIFT_QUARANTINED;
		else if (explains)
			keep_example(judge, input, side, answer);
	}
	return replay != NULL;
}

/*
 * Replays the differing inputs in the newer version again, and then all in the older. That goes
 * last, so that whatever follows a clock has moved on for it too.
 */
static gboolean confirm_all(const Judge *judge, GError **error)
{
	g_autoptr(GArray) differing = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(guint));
	for (guint i = 0; i < judge->inputs->len; i++) {
		g_array_append_val(all, i);
		if (judge->comparison->verdicts[i] == TIA_DRIFT_DIFFERENT)
			g_array_append_val(differing, i);
	}
	return confirm(judge, differing, TIA_DRIFT_AFTER, FALSE, error) &&
	       confirm(judge, all, TIA_DRIFT_BEFORE, FALSE, error);
}

/* The smallest differing input of each function that has no example yet. */
static GArray *next_examples(const Judge *judge)
{
	GArray *examples = g_array_new(FALSE, FALSE, sizeof(guint));
	guint last_function = G_MAXUINT;
	for (guint i = 0; i < judge->inputs->len; i++) {
		guint function = function_at(judge, i);
		if (judge->comparison->verdicts[i] != TIA_DRIFT_DIFFERENT ||
		    function == last_function ||
		    g_hash_table_contains(judge->comparison->examples, GUINT_TO_POINTER(function)))
			continue;
		last_function = function;
		g_array_append_val(examples, i);
	}
	return examples;
}

/*
 * A hang or a crash is left out: it has recurred already, needs no explaining, and is slow to
 * repeat.
 */
static gboolean confirm_examples(const Judge *judge, const GArray *examples, TiaDriftSide side,
				 GError **error)
{
	g_autoptr(GArray) repeated = g_array_new(FALSE, FALSE, sizeof(guint));
	for (guint i = 0; i < examples->len; i++) {
		guint input = g_array_index(examples, guint, i);
		json_t *first = judge->first[side]->answers->pdata[input];
		if (tia_drift_has_status(first, "fatal"))
			keep_example(judge, input, side, first);
		else
			for (int repeat = 0; repeat < EXAMPLE_REPEATS; repeat++)
				g_array_append_val(repeated, input);
	}
	return confirm(judge, repeated, side, TRUE, error);
}

/* If several examples in a row do not recur, the whole function counts as erratic. */
static gboolean find_examples(const Judge *judge, GError **error)
{
	const int max_attempts = 3;
	TiaDriftComparison *comparison = judge->comparison;
	for (int attempt = 0; attempt < max_attempts; attempt++) {
		g_autoptr(GArray) examples = next_examples(judge);
		for (int round = 0; round < EXAMPLE_ROUNDS; round++)
			if (!confirm_examples(judge, examples, TIA_DRIFT_AFTER, error) ||
			    !confirm_examples(judge, examples, TIA_DRIFT_BEFORE, error))
				return FALSE;
		for (guint i = 0; i < examples->len; i++) {
			guint input = g_array_index(examples, guint, i);
			if (comparison->verdicts[input] != TIA_DRIFT_DIFFERENT)
				g_hash_table_remove(comparison->examples,
						    GUINT_TO_POINTER(function_at(judge, input)));
		}
	}
	for (guint i = 0; i < judge->inputs->len; i++)
		if (comparison->verdicts[i] == TIA_DRIFT_DIFFERENT &&
		    !g_hash_table_contains(comparison->examples,
					   GUINT_TO_POINTER(function_at(judge, i))))
			comparison->verdicts[i] = TIA_DRIFT_QUARANTINED;
	return TRUE;
}

static const char *import_problem(const TiaDriftReplay *replay, const char *module)
{
	return tia_drift_text(json_object_get(replay->imports, module), "problem");
}

static gboolean find_broken_imports(const Judge *judge, GError **error)
{
	const TiaDriftStage *stage = judge->replayer->stage;
	g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	g_autoptr(TiaDriftReplay) again = NULL;
	const char *module;
	json_t *path;
	json_object_foreach (json_object_get(stage->recording->python, "modules"), module, path) {
		if (!*import_problem(judge->first[TIA_DRIFT_AFTER], module) ||
		    *import_problem(judge->first[TIA_DRIFT_BEFORE], module) ||
		    !tia_tree_find(stage->trees[TIA_DRIFT_AFTER], json_string_value(path)))
			continue;
		if (!again)
			again = tia_drift_replay(judge->replayer, TIA_DRIFT_AFTER, none, FALSE,
						 error);
		if (!again)
			return FALSE;
		if (*import_problem(again, module))
			json_object_set_new(judge->comparison->broken_imports, module,
					    json_string(import_problem(again, module)));
	}
	return TRUE;
}

static void drop_example(gpointer example)
{
	json_decref(example);
}

TiaDriftComparison *tia_drift_compare(const TiaDriftReplayer *replayer, const GArray *inputs,
				      TiaDriftTolerance tolerance, GError **error)
{
	g_autoptr(TiaDriftComparison) comparison = g_new(TiaDriftComparison, 1);
	*comparison = (TiaDriftComparison){g_new0(TiaDriftVerdict, inputs->len + 1),
					   g_hash_table_new_full(NULL, NULL, NULL, drop_example),
					   json_object()};
	g_autoptr(TiaDriftReplay) before =
		tia_drift_replay(replayer, TIA_DRIFT_BEFORE, inputs, FALSE, error);
	g_autoptr(TiaDriftReplay) after =
		before ? tia_drift_replay(replayer, TIA_DRIFT_AFTER, inputs, FALSE, error) : NULL;
	if (!after)
		return NULL;
	Judge judge = {replayer, inputs, tolerance, comparison, {before, after}};
	for (guint i = 0; i < inputs->len; i++)
		comparison->verdicts[i] = first_verdict(&judge, i);
	if (!find_broken_imports(&judge, error) || !confirm_all(&judge, error) ||
	    !find_examples(&judge, error))
		return NULL;
	return g_steal_pointer(&comparison);
}

void tia_drift_comparison_free(TiaDriftComparison *comparison)
{
	g_free(comparison->verdicts);
	g_hash_table_unref(comparison->examples);
	json_decref(comparison->broken_imports);
	g_free(comparison);
}
