#include "select/marking.h"

static void index_relations(TiaMarking *marking)
{
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (!tia_fact_is_observation(fact))
			g_hash_table_insert(marking->relations,
					    g_strdup_printf("%d %s", fact->kind, fact->key),
					    GUINT_TO_POINTER(i + 1));
	}
}

TiaMarking *tia_marking_new(const TiaDifferences *differences)
{
	const TiaGivens *given = &differences->given;
	const TiaMap *map = given->map;
	TiaMarking *marking = g_new(TiaMarking, 1);
	*marking = (TiaMarking){
		.differences = differences,
		.map = map,
		.inputs = given->inputs,
		.settings = given->settings,
		.program = given->program,
		.causes = given->causes,
		.budget = tia_program_budget(given->program),
		.files = g_new0(TiaFileMarks, map->files->len + 1),
		.units = g_new0(TiaMark, map->units->len + 1),
		.facts = g_new0(TiaMark, map->facts->len + 1),
		.sets = g_new0(TiaMark, tia_map_count_sets(map)),
		.set_ups = g_new0(TiaSetUp, map->facts->len + 1),
		.watches = tia_watches_new(),
		.relations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.judged = g_hash_table_new(NULL, NULL),
		.modules = g_hash_table_new(NULL, NULL),
		.module_list = g_ptr_array_new_with_free_func((GDestroyNotify)tia_module_free),
		.classes = tia_class_marks_new(),
		.is_deleted = g_new0(gboolean, map->tests->len + 1),
		.company = g_new0(const TiaCause *, map->tests->len + 1),
		.new_tests = g_ptr_array_new(),
		.compiles = g_ptr_array_new(),
	};
	index_relations(marking);
	return marking;
}

void tia_marking_free(TiaMarking *marking)
{
	g_ptr_array_unref(marking->compiles);
	g_ptr_array_unref(marking->new_tests);
	g_free(marking->is_deleted);
	g_free(marking->company);
	g_clear_pointer(&marking->kept, g_hash_table_unref);
	tia_class_marks_free(marking->classes);
	g_clear_pointer(&marking->state.slots, tia_slots_free);
	tia_readers_clear(&marking->readers);
	g_clear_pointer(&marking->by_name, g_hash_table_unref);
	g_ptr_array_unref(marking->module_list);
	g_hash_table_unref(marking->modules);
	g_hash_table_unref(marking->judged);
	g_queue_clear(&marking->unspread);
	g_hash_table_unref(marking->relations);
	tia_watches_free(marking->watches);
	g_free(marking->set_ups);
	g_free(marking->sets);
	g_free(marking->facts);
	g_free(marking->units);
	g_free(marking->files);
	g_free(marking);
}
