#include "select/advance.h"

#include "git/key.h"
#include "map/merge.h"
#include "map/red.h"
#include "map/traces.h"
#include "map/transfer.h"
#include "select/excuses.h"

typedef struct {
	const TiaAffected *affected, *strict;
	const TiaDifferences *differences;
	const TiaMap *map;
	guint64 excuse;
} Advance;

static void add_changed_source(TiaTransfer *transfer, const TiaFile *old,
			       const TiaFileDifference *now, TiaDigest digest)
{
	TiaMap *map = transfer->to;
	guint index = tia_map_add_file(map, old->path, digest, old->flags | TIA_FILE_UNCOMPILED);
	tia_map_file(map, index)->module = tia_map_keep(map, old->module);
	for (guint unit = 0; unit < now->outline->n_units; unit++) {
		TiaShape shape = now->outline->units[unit].shape;
		if (now->pairing->old_of[unit] != TIA_NO_UNIT) {
			guint counterpart = old->first_unit + now->pairing->old_of[unit];
			transfer->units[counterpart] = map->units->len;
			/* An outline alone does not show these. */
			shape.flags |= tia_map_unit(transfer->from, counterpart)->shape.flags &
				       TIA_UNIT_LEARNED;
		}
		tia_map_add_unit(map, &shape);
	}
}

static void carry_file(const Advance *advance, TiaTransfer *transfer, guint index,
		       const TiaTreeEntry *entry)
{
	const TiaFile *old = tia_map_file(advance->map, index);
	const TiaFileDifference *state = &advance->differences->files[index];
	TiaInputs *inputs = advance->differences->given.inputs;
	if (!entry && !(old->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS)))
		return;
	TiaDigest digest =
		entry ? entry->digest : inputs->observe(inputs, TIA_FACT_READ, old->path);
	if (!digest)
		return;
	if (state->is_changed && old->flags & TIA_FILE_LOADED)
		add_changed_source(transfer, old, state, digest);
	else
		tia_transfer_file(transfer, old)->digest = digest;
	TiaFile *file = tia_map_file(transfer->to, transfer->to->files->len - 1);
	file->flags = (file->flags & ~TIA_FILE_LISTED) | (entry ? TIA_FILE_LISTED : 0);
	/* The tests that an ignored change has brought are not known, so they cannot be excused. */
	gboolean may_have_grown =
		state->is_changed && advance->strict->files[index].may_hold_new_tests;
	if (advance->affected->files[index].reopened || may_have_grown ||
	    (file->flags & TIA_FILE_TESTS && advance->affected->everyone))
		file->flags |= TIA_FILE_UNCOLLECTED;
}

static void carry_files(const Advance *advance, TiaTransfer *transfer)
{
	for (TiaFilePair pair = {0}; tia_next_file_pair(&advance->differences->given, &pair);)
		if (pair.file == TIA_NO_FILE)
			tia_map_add_file(transfer->to, pair.entry->path, pair.entry->digest,
					 TIA_FILE_LISTED);
		else
			carry_file(advance, transfer, pair.file, pair.entry);
	const GPtrArray *new_tests = advance->strict->new_tests;
	for (guint i = 0; i < new_tests->len; i++)
		tia_map_file(transfer->to, tia_map_find_file(transfer->to, new_tests->pdata[i]))
			->flags |= TIA_FILE_UNCOLLECTED;
}

/* Whoever observed something that has changed is now pending, so the observation can go. */
static void carry_facts(const Advance *advance, TiaTransfer *transfer)
{
	g_autofree gboolean *repinned = tia_find_repinned(advance->differences);
	for (guint i = 0; i < advance->map->facts->len; i++) {
		TiaFact *fact = &transfer->facts[i];
		if (fact->kind == TIA_FACT_SET_UP)
			fact->value = tia_affected_doubts(advance->strict, i) ? TIA_DIGEST_UNKNOWN
									      : TIA_DIGEST_PRESENT;
		if (fact->kind == TIA_FACT_TABLE && advance->affected->facts[i])
			fact->key = NULL;
		if (tia_fact_is_environment(fact) && repinned[i])
			fact->flags |= TIA_FACT_REPINNED;
		if (tia_fact_is_environment(fact) &&
		    advance->differences->given.settings->keep_environment)
			continue;
		if (!tia_fact_is_observation(fact) ||
		    tia_fact_holds(fact, advance->differences->values[i]))
			continue;
		/* A variable that the user has named is known from nowhere else. */
		gboolean is_spent = advance->affected->facts[i] && fact->kind != TIA_FACT_VARIABLE;
		*fact = (TiaFact){
			fact->kind, is_spent || tia_token_find(fact->key) ? NULL : fact->key,
			advance->differences->values[i], fact->flags & TIA_FACT_PRIVATE_KEY, 0};
	}
}

/* Only its fact tells that the name of a module is private. */
static void forget_private_imports(const TiaTransfer *transfer)
{
	for (guint i = 0, at; i < transfer->from->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(transfer->from, i);
		if (fact->kind == TIA_FACT_PACKAGE && fact->flags & TIA_FACT_PRIVATE_KEY &&
		    !transfer->facts[i].key &&
		    g_ptr_array_find_with_equal_func(transfer->to->imported, fact->key, g_str_equal,
						     &at))
			g_ptr_array_remove_index(transfer->to->imported, at);
	}
}

static void make_pending(TiaMap *map, TiaTest *test, const TiaCause *cause, guint64 excuse)
{
	const TiaCause *origin = tia_cause_origin(cause);
	/* Later on, only a path shows whether a reason may be published. */
	g_autofree char *reason = origin->is_private && !origin->path ? g_strdup(TIA_PRIVATE_CAUSE)
								      : tia_cause_summary(cause);
	test->status = TIA_TEST_PENDING;
	test->reason = g_string_chunk_insert_const(map->strings, reason);
	test->excuse = excuse;
}

/* What a note withholds is unknown, and so no sign of a change. */
static gboolean has_withheld_input(const TiaMap *map, const TiaTest *test)
{
	g_autoptr(GPtrArray) facts = tia_map_facts(map, test->deps);
	for (guint i = 0; i < facts->len; i++)
		if (((const TiaFact *)facts->pdata[i])->flags & TIA_FACT_WITHHELD)
			return TRUE;
	return FALSE;
}

static void carry_tests(const Advance *advance, TiaTransfer *transfer)
{
	for (guint i = 0; i < advance->map->tests->len; i++) {
		TiaTest *test = tia_transfer_test(transfer, tia_map_test(advance->map, i));
		const TiaCause *cause = advance->affected->tests[i];
		const TiaCause *excused = advance->strict->tests[i];
		if (test && cause && test->status != TIA_TEST_PASSED &&
		    tia_red_of_test(advance->map, test->id) &&
		    !has_withheld_input(advance->map, tia_map_test(advance->map, i)))
			test->flags |= TIA_TEST_MAY_BE_FIXED;
		if (test && (cause || excused) && (test->status == TIA_TEST_PASSED || test->excuse))
			make_pending(transfer->to, test, cause ? cause : excused,
				     cause ? 0 : tia_add_excuse(advance->excuse, test));
	}
}

/* What ran at import in a survey, which may be all that imports the new code. */
static TiaMap *add_survey(TiaMap *advanced, const TiaMap *survey)
{
	g_autoptr(TiaMap) before = advanced;
	g_autoptr(TiaMap) imports = tia_map_draft(survey);
	g_array_set_size(imports->tests, 0);
	for (guint i = 0; i < imports->files->len; i++)
		tia_map_file(imports, i)->flags &= ~(TIA_FILE_TESTS | TIA_FILE_UNPROVEN_SKIP);
	TiaMap *map = tia_map_merge(imports, before, TIA_MERGE_RUN);
	map->awaits_discovery = before->awaits_discovery;
	map->is_outdated = before->is_outdated;
	return map;
}

static void carry_slots(const Advance *advance, TiaMap *map)
{
	const TiaAffected *strict = advance->strict;
	if (strict->survey || strict->everyone) {
		tia_map_set_slots(map, strict->slots);
		return;
	}
	tia_map_copy_slots(map, advance->map);
	map->awaits_survey = strict->unsurveyed != NULL;
}

static gboolean may_change_report(const GArray *changes)
{
	for (guint i = 0; i < changes->len; i++) {
		const char *path = g_array_index(changes, TiaChange, i).path;
		if (g_str_has_suffix(path, ".py") || tia_may_set_coverage(path))
			return TRUE;
	}
	return FALSE;
}

/* A survey shows what imports build, and not which of their lines run. */
static void outdate_traces(const Advance *advance, TiaMap *map)
{
	const TiaAffected *strict = advance->strict;
	TiaMeasured *measured = &map->measured;
	gboolean reaches_imports = strict->survey || strict->unsurveyed || strict->everyone;
	gboolean has_other_tests = strict->new_tests->len > 0;
	tia_map_note_departed(map, advance->map);
	for (guint i = 0; i < advance->map->files->len; i++)
		has_other_tests |= tia_map_file(advance->map, i)->flags & TIA_FILE_TESTS &&
				   advance->differences->files[i].is_gone;
	for (guint i = 0; i < map->files->len; i++) {
		TiaFile *file = tia_map_file(map, i);
		gboolean is_reopened = (file->flags & TIA_FILE_UNCOLLECTED) != 0;
		has_other_tests |= is_reopened;
		if (reaches_imports)
			file->import_trace = tia_map_outdate_trace(map, file->import_trace);
		if (reaches_imports || is_reopened)
			file->collection_trace = tia_map_outdate_trace(map, file->collection_trace);
	}
	if (reaches_imports || (has_other_tests && tia_trace_has_block(measured->collection, 0)))
		measured->collection = tia_map_outdate_trace(map, measured->collection);
	if (reaches_imports || may_change_report(advance->differences->changes))
		measured->startup = tia_map_outdate_trace(map, measured->startup);
	measured->is_judged &= tia_trace_is_known(measured->startup);
}

TiaMap *tia_advance_map(const TiaAffected *affected, const TiaAffected *strict, guint64 excuse)
{
	const Advance *advance = &(Advance){affected, strict, affected->differences,
					    affected->differences->given.map, excuse};
	TiaMap *map = tia_map_new();
	g_autoptr(TiaTransfer) transfer = tia_transfer_new(advance->map, map);
	carry_facts(advance, transfer);
	carry_files(advance, transfer);
	tia_transfer_session(transfer);
	forget_private_imports(transfer);
	tia_transfer_contexts(transfer);
	carry_tests(advance, transfer);
	tia_reds_prune(map);
	if (map->measured.tool)
		outdate_traces(advance, map);
	map->is_outdated = advance->map->is_outdated;
	map->awaits_discovery = affected->needs_discovery || affected->everyone;
	carry_slots(advance, map);
	return strict->survey ? add_survey(map, strict->survey) : map;
}
