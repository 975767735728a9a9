/* Carries a map forward to the inputs that it was compared with. */

#include "select/analysis.h"

#include "git/key.h"
#include "map/merge.h"
#include "map/red.h"
#include "map/transfer.h"

static void add_changed_source(const TiaImpact *impact, TiaTransfer *transfer, const TiaFile *old,
			       TiaDigest digest)
{
	const TiaModule *module = tia_module_at((TiaImpact *)impact, old->path);
	TiaMap *map = transfer->to;
	guint index = tia_map_add_file(map, old->path, digest, old->flags | TIA_FILE_UNCOMPILED);
	tia_map_file(map, index)->module = tia_map_keep(map, old->module);
	for (guint unit = 0; unit < module->source->outline->n_units; unit++) {
		guint counterpart = tia_module_old_unit(module, unit);
		if (counterpart != TIA_NO_UNIT)
			transfer->units[counterpart] = map->units->len;
		/* An outline alone does not show these. */
		TiaShape shape = tia_module_unit(module, unit)->shape;
		if (counterpart != TIA_NO_UNIT)
			shape.flags |= tia_map_unit(impact->map, counterpart)->shape.flags &
				       TIA_UNIT_LEARNED;
		tia_map_add_unit(map, &shape);
	}
}

static void carry_file(const TiaImpact *impact, TiaTransfer *transfer, guint index,
		       const TiaTreeEntry *entry)
{
	const TiaFile *old = tia_map_file(impact->map, index);
	const TiaFileState *state = &impact->files[index];
	if (!entry && !(old->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS)))
		return;
	TiaDigest digest =
		entry ? entry->digest
		      : impact->inputs->observe(impact->inputs, TIA_FACT_READ, old->path);
	if (!digest)
		return;
	if (state->is_changed && old->flags & TIA_FILE_LOADED)
		add_changed_source(impact, transfer, old, digest);
	else
		tia_transfer_file(transfer, old)->digest = digest;
	TiaFile *file = tia_map_file(transfer->to, transfer->to->files->len - 1);
	file->flags = (file->flags & ~TIA_FILE_LISTED) | (entry ? TIA_FILE_LISTED : 0);
	/* The tests that an ignored change has brought are not known, so they cannot be excused. */
	gboolean may_have_grown = impact->strict && state->is_changed &&
				  impact->strict->files[index].may_hold_new_tests;
	if (state->reopened || may_have_grown ||
	    (file->flags & TIA_FILE_TESTS && impact->everyone.mask & TIA_HIT))
		file->flags |= TIA_FILE_UNCOLLECTED;
}

static void carry_files(const TiaImpact *impact, TiaTransfer *transfer)
{
	for (TiaFilePair pair = {0}; tia_next_file_pair(impact, &pair);)
		if (pair.file == TIA_NO_FILE)
			tia_map_add_file(transfer->to, pair.entry->path, pair.entry->digest,
					 TIA_FILE_LISTED);
		else
			carry_file(impact, transfer, pair.file, pair.entry);
	const GPtrArray *new_tests = (impact->strict ? impact->strict : impact)->new_tests;
	for (guint i = 0; i < new_tests->len; i++)
		tia_map_file(transfer->to, tia_map_find_file(transfer->to, new_tests->pdata[i]))
			->flags |= TIA_FILE_UNCOLLECTED;
}

/* Whoever observed something that has changed is now pending, so the observation can go. */
static void carry_facts(TiaImpact *impact, TiaTransfer *transfer)
{
	for (guint i = 0; i < impact->map->facts->len; i++) {
		TiaFact *fact = &transfer->facts[i];
		if (tia_fact_is_environment(fact) && tia_is_repinned(impact, i))
			fact->flags |= TIA_FACT_REPINNED;
		if (!tia_fact_is_observation(fact) || tia_fact_holds(fact, impact->observed[i]))
			continue;
		/* A variable that the user has named is known from nowhere else. */
		gboolean is_spent =
			impact->facts[i].mask & TIA_HIT && fact->kind != TIA_FACT_VARIABLE;
		*fact = (TiaFact){fact->kind,
				  is_spent || tia_token_find(fact->key) ? NULL : fact->key,
				  impact->observed[i], fact->flags & TIA_FACT_PRIVATE_KEY, 0};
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

static void carry_tests(const TiaImpact *impact, TiaTransfer *transfer)
{
	for (guint i = 0; i < impact->map->tests->len; i++) {
		TiaTest *test = tia_transfer_test(transfer, tia_map_test(impact->map, i));
		const TiaCause *cause = impact->invalidations[i];
		const TiaCause *excused = impact->strict ? impact->strict->invalidations[i] : NULL;
		if (test && cause && test->status != TIA_TEST_PASSED &&
		    tia_red_of_test(impact->map, test->id) &&
		    !has_withheld_input(impact->map, tia_map_test(impact->map, i)))
			test->flags |= TIA_TEST_MAY_BE_FIXED;
		if (test && (cause || excused) && (test->status == TIA_TEST_PASSED || test->excuse))
			make_pending(transfer->to, test, cause ? cause : excused,
				     cause ? 0 : tia_add_excuse(impact, test));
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

static void carry_slots(const TiaImpact *impact, TiaMap *map)
{
	const TiaImpact *strict = impact->strict ? impact->strict : impact;
	if (strict->survey || (!tia_awaits_survey(strict) && strict->everyone.mask & TIA_HIT)) {
		tia_map_set_slots(map, tia_impact_slots(strict));
		return;
	}
	tia_map_copy_slots(map, impact->map);
	map->awaits_survey = tia_awaits_survey(strict);
}

TiaMap *tia_impact_advance(TiaImpact *impact)
{
	tia_impact_strict(impact);
	TiaMap *map = tia_map_new();
	g_autoptr(TiaTransfer) transfer = tia_transfer_new(impact->map, map);
	carry_facts(impact, transfer);
	carry_files(impact, transfer);
	tia_transfer_session(transfer);
	forget_private_imports(transfer);
	tia_transfer_contexts(transfer);
	carry_tests(impact, transfer);
	tia_reds_prune(map);
	map->is_outdated = impact->map->is_outdated;
	map->awaits_discovery = impact->plan->needs_discovery || impact->everyone.mask & TIA_HIT;
	carry_slots(impact, map);
	const TiaMap *survey = (impact->strict ? impact->strict : impact)->survey;
	return survey ? add_survey(map, survey) : map;
}
