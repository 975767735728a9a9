#include "project.h"

#include "source/parse.h"

#include <string.h>

typedef struct {
	const char *id, *uses;
	TiaTest test;
} Test;

typedef struct {
	const char *unit, *uses;
	guint flags;
	gboolean is_fill;
} Context;

static const char *const kinds[TIA_N_FACT_KINDS] = {
	[TIA_FACT_READ] = "read",	  [TIA_FACT_VARIABLE] = "variable",
	[TIA_FACT_PACKAGE] = "package",	  [TIA_FACT_IMPORTS] = "imports",
	[TIA_FACT_FIXTURE] = "fixture",	  [TIA_FACT_MARKER] = "marker",
	[TIA_FACT_OPAQUE] = "opaque",	  [TIA_FACT_CLASS] = "class",
	[TIA_FACT_LOOKUP] = "lookup",	  [TIA_FACT_RAN] = "ran",
	[TIA_FACT_NAMED] = "named",	  [TIA_FACT_ENTRY] = "entry",
	[TIA_FACT_QUESTION] = "question",
};

TiaSettings settings;

static struct {
	GTree *files;	      /* path -> text, as they are now */
	GHashTable *outlines; /* text -> TiaOutline */
	GPtrArray *changed;   /* "kind=key" of the inputs that differ */
	GPtrArray *tests, *contexts;
	GString *session, *answer;
	TiaSlots *slots[2]; /* then and now */
	TiaMap *map;	    /* NULL until the recording is over */
	TiaTree tree;
	TiaInputs inputs;
	TiaSurvey survey;
	guint n_surveys;
	TiaImpact *impact;
} project;

static TiaDigest observe(TiaInputs *inputs G_GNUC_UNUSED, TiaFactKind kind, const char *key)
{
	if (kind == TIA_FACT_READ) {
		const char *text = g_tree_lookup(project.files, key);
		return text ? tia_digest_string(text) : TIA_DIGEST_ABSENT;
	}
	g_autofree char *fact = g_strconcat(kinds[kind], "=", key, NULL);
	return tia_digest_string(
		g_ptr_array_find_with_equal_func(project.changed, fact, g_str_equal, NULL) ? "new"
											   : "old");
}

static const TiaOutline *outline(TiaInputs *inputs G_GNUC_UNUSED, const char *path)
{
	const char *text = g_tree_lookup(project.files, path);
	if (text && !g_hash_table_contains(project.outlines, text))
		g_hash_table_insert(project.outlines, g_strdup(text),
				    tia_outline_parse(text, strlen(text)));
	return text ? g_hash_table_lookup(project.outlines, text) : NULL;
}

static void expect(TiaInputs *inputs G_GNUC_UNUSED, const GPtrArray *paths G_GNUC_UNUSED)
{
}

static gboolean may_spell(TiaInputs *inputs G_GNUC_UNUSED,
			  const TiaOutsiders *outsiders G_GNUC_UNUSED,
			  const char *name G_GNUC_UNUSED)
{
	return FALSE;
}

static void find_decided(TiaInputs *inputs G_GNUC_UNUSED, const char *path, const GArray *facts,
			 gboolean *is_decided)
{
	for (guint i = 0; i < facts->len; i++)
		is_decided[i] |= g_str_equal(path, "uv.lock");
}

static gboolean add_file(gpointer path, gpointer text, gpointer data)
{
	TiaMap *map = data;
	g_autofree char *name = g_path_get_basename(path);
	gboolean is_source = g_str_has_suffix(path, ".py");
	guint flags = TIA_FILE_LISTED | (is_source ? TIA_FILE_LOADED | TIA_FILE_RESIDENT : 0) |
		      (g_str_has_prefix(name, "test_") ? TIA_FILE_TESTS : 0) |
		      (g_str_equal(name, "conftest.py") ? TIA_FILE_PLUGIN : 0);
	guint index = tia_map_add_file(map, path, tia_digest_string(text), flags);
	g_autofree char *module = g_strdelimit(g_strndup(path, strcspn(path, ".")), "/", '.');
	tia_map_file(map, index)->module = tia_map_keep(map, is_source ? module : "");
	for (guint i = 0; is_source && i < outline(NULL, path)->n_units; i++)
		tia_map_add_unit(map, &outline(NULL, path)->units[i].shape);
	return FALSE;
}

static guint unit_named(const char *word)
{
	g_auto(GStrv) parts = g_strsplit(word, ":", 2);
	const TiaOutline *source = outline(NULL, parts[0]);
	g_assert_nonnull(source);
	guint first =
		tia_map_file(project.map, tia_map_find_file(project.map, parts[0]))->first_unit;
	for (guint i = 0; i < source->n_units; i++) {
		g_autofree char *label = tia_outline_label(source, i);
		if (g_str_equal(label, parts[1]))
			return first + i;
	}
	g_error("there is no %s", word);
}

static TiaDep dependency(const char *word)
{
	const char *key = strchr(word, '=');
	if (!key)
		return tia_dep(TIA_DEP_UNIT, unit_named(word));
	g_autofree char *name = g_strndup(word, key++ - word);
	TiaFact fact = {0};
	while (g_strcmp0(kinds[fact.kind], name) != 0)
		g_assert_cmpuint(++fact.kind, <, TIA_N_FACT_KINDS);
	return tia_map_add_fact(project.map, fact.kind, key,
				tia_fact_is_observation(&fact) ? observe(NULL, fact.kind, key) : 0);
}

static TiaSetId set_of(const char *uses)
{
	g_autoptr(GArray) deps = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	g_auto(GStrv) words = g_strsplit(uses, " ", -1);
	for (char **word = words; *word; word++) {
		TiaDep dep = dependency(*word);
		g_array_append_val(deps, dep);
	}
	return tia_map_add_set(project.map, deps);
}

static void add_tests(TiaMap *map, gboolean have_run)
{
	for (guint i = 0; i < project.tests->len; i++) {
		const Test *each = project.tests->pdata[i];
		g_autofree char *path = g_strndup(each->id, strcspn(each->id, ":"));
		guint index = tia_map_find_file(map, path);
		TiaSetId deps = have_run ? set_of(each->uses) : TIA_EMPTY_SET;
		if (index == TIA_NO_FILE)
			continue;
		TiaTest *added = tia_map_add_test(map, each->id, index,
						  have_run ? each->test.status : TIA_TEST_PENDING);
		added->deps = deps;
		added->flags = each->test.flags;
		added->is_unstable = each->test.is_unstable;
	}
}

static void set_slots(TiaMap *map, TiaSlots *slots)
{
	for (guint i = 0; i < map->files->len; i++) {
		g_autofree char *name = g_strconcat("M", tia_map_file(map, i)->path, NULL);
		if (tia_map_file(map, i)->n_units && !g_hash_table_contains(slots->owners, name))
			tia_slots_owner(slots, name);
	}
	for (guint i = 0; i < slots->list->len; i++) {
		GArray **stages = ((TiaOwner *)slots->list->pdata[i])->stages;
		if (!stages[TIA_COLLECTED])
			stages[TIA_COLLECTED] = g_array_new(FALSE, FALSE, sizeof(TiaSlot));
		g_array_append_val(stages[TIA_COLLECTED],
				   ((TiaSlot){.name = TIA_SLOT_ORDER, .digest = 3}));
		g_array_sort(stages[TIA_COLLECTED], tia_slot_compare);
		stages[TIA_ALL_IMPORTED] = g_array_ref(stages[TIA_COLLECTED]);
	}
	slots->seed = 1;
	g_autoptr(GBytes) bytes = tia_slots_encode(slots);
	tia_map_set_slots(map, bytes);
}

static const TiaSurvey *survey(TiaInputs *inputs G_GNUC_UNUSED, const TiaMap *map G_GNUC_UNUSED,
			       const TiaSlots *slots G_GNUC_UNUSED)
{
	if (!project.n_surveys++) {
		project.survey.map = tia_map_new();
		g_tree_foreach(project.files, add_file, project.survey.map);
		add_tests(project.survey.map, FALSE);
		set_slots(project.survey.map, project.slots[1]);
	}
	return &project.survey;
}

static void end_recording(void)
{
	if (project.map)
		return;
	TiaMap *map = project.map = tia_map_new();
	g_tree_foreach(project.files, add_file, map);
	add_tests(map, TRUE);
	map->session = set_of(project.session->str);
	g_ptr_array_add(map->test_patterns, (char *)tia_map_keep(map, "test_*.py"));
	for (guint i = 0; i < project.contexts->len; i++) {
		const Context *each = project.contexts->pdata[i];
		TiaSetId set = set_of(each->uses);
		TiaMapUnit *unit = tia_map_unit(map, unit_named(each->unit));
		*(each->is_fill ? &unit->fills : &unit->context) = set;
		unit->shape.flags |= each->flags;
	}
	set_slots(map, project.slots[0]);
}

void file(const char *path, const char *text)
{
	g_tree_insert(project.files, g_strdup(path), g_strdup(text));
}

TiaTest *test(const char *id, const char *uses)
{
	Test *added = g_new(Test, 1);
	*added = (Test){id, uses, {.status = TIA_TEST_PASSED}};
	g_ptr_array_add(project.tests, added);
	return &added->test;
}

void session(const char *uses)
{
	g_string_append_printf(project.session, " %s", uses);
}

static void add_context(Context context)
{
	g_ptr_array_add(project.contexts, g_memdup2(&context, sizeof context));
}

void at_import(const char *unit, const char *uses)
{
	add_context((Context){unit, uses, 0, FALSE});
}

void fills(const char *unit, guint flags, const char *uses)
{
	add_context((Context){unit, uses, flags, TRUE});
}

void slot(const char *owner, const char *name, TiaDigest then, TiaDigest now, guint flags)
{
	for (int side = 0; side < 2; side++) {
		GArray **slots =
			&tia_slots_owner(project.slots[side], owner)->stages[TIA_COLLECTED];
		TiaSlot added = {.name = name, .flags = flags, .digest = side ? now : then};
		*slots = *slots ? *slots : g_array_new(FALSE, FALSE, sizeof(TiaSlot));
		if (added.digest)
			g_array_append_val(*slots, added);
	}
}

void put(const char *path, const char *text)
{
	end_recording();
	if (text)
		file(path, text);
	else
		g_tree_remove(project.files, path);
}

void edit(const char *path, const char *old, const char *new)
{
	g_autoptr(GString) text = g_string_new(g_tree_lookup(project.files, path));
	g_assert_cmpuint(g_string_replace(text, old, new, 1), ==, 1);
	put(path, text->str);
}

void set_input(const char *fact)
{
	end_recording();
	g_ptr_array_add(project.changed, (char *)fact);
}

void forbid_surveys(void)
{
	project.inputs.survey = NULL;
}

static gboolean add_entry(gpointer path, gpointer text, gpointer entries)
{
	TiaTreeEntry entry = {path, "", TIA_MODE_FILE, tia_digest_string(text)};
	g_array_append_val(entries, entry);
	return FALSE;
}

const TiaPlan *plan(void)
{
	end_recording();
	g_clear_pointer(&project.impact, tia_impact_free);
	g_array_set_size(project.tree.entries, 0);
	g_tree_foreach(project.files, add_entry, project.tree.entries);
	project.impact = tia_impact_new(project.map, &project.inputs, &settings);
	return tia_impact_plan(project.impact);
}

guint count_surveys(void)
{
	return project.n_surveys;
}

static void add_name(const char *id)
{
	g_string_append_printf(project.answer, "%s%s", project.answer->len ? " " : "",
			       strrchr(id, ':') + 1);
}

const char *selected(void)
{
	const TiaPlan *made = plan();
	g_string_truncate(project.answer, 0);
	for (guint i = 0; i < made->choices->len; i++)
		if (tia_choice_runs(tia_plan_choice(made, i)))
			add_name(tia_plan_choice(made, i)->id);
	return project.answer->str;
}

const char *pending(void)
{
	plan();
	g_autoptr(TiaMap) map = tia_impact_advance(project.impact);
	g_string_truncate(project.answer, 0);
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->status == TIA_TEST_PENDING)
			add_name(tia_map_test(map, i)->id);
	return project.answer->str;
}

static int compare_paths(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

static void begin_project(void)
{
	static const char *const none[] = {NULL};
	settings = (TiaSettings){.always = none,
				 .full_on = none,
				 .ignore = none,
				 .pure = none,
				 .declared = g_array_new(FALSE, FALSE, sizeof(TiaDeclared)),
				 .plan_steps = G_MAXUINT,
				 .plan_memory = G_MAXUINT};
	project = (__typeof__(project)){
		.files = g_tree_new_full(compare_paths, NULL, g_free, g_free),
		.outlines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)tia_outline_free),
		.changed = g_ptr_array_new(),
		.tests = g_ptr_array_new_with_free_func(g_free),
		.contexts = g_ptr_array_new_with_free_func(g_free),
		.session = g_string_new("variable=TZ"),
		.answer = g_string_new(NULL),
		.slots = {tia_slots_new(), tia_slots_new()},
		.tree.entries = g_array_new(FALSE, FALSE, sizeof(TiaTreeEntry)),
		.inputs = {&project.tree, observe, outline, expect, may_spell, find_decided, survey,
			   NULL},
	};
}

static void end_project(void)
{
	g_clear_pointer(&project.impact, tia_impact_free);
	tia_survey_clear(&project.survey);
	g_clear_pointer(&project.map, tia_map_free);
	g_array_unref(project.tree.entries);
	tia_slots_free(project.slots[0]);
	tia_slots_free(project.slots[1]);
	g_string_free(project.answer, TRUE);
	g_string_free(project.session, TRUE);
	g_ptr_array_unref(project.contexts);
	g_ptr_array_unref(project.tests);
	g_ptr_array_unref(project.changed);
	g_hash_table_unref(project.outlines);
	g_tree_unref(project.files);
	g_array_unref(settings.declared);
}

typedef struct {
	const char *path;
	void (*body)(void);
} Rule;

static GArray *rules;

void add_rule(const char *path, void (*body)(void))
{
	rules = rules ? rules : g_array_new(FALSE, FALSE, sizeof(Rule));
	g_array_append_val(rules, ((Rule){path, body}));
}

static void run_rule(gconstpointer rule)
{
	begin_project();
	((const Rule *)rule)->body();
	end_project();
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (guint i = 0; i < rules->len; i++) {
		const Rule *rule = &g_array_index(rules, Rule, i);
		g_test_add_data_func(rule->path, rule, run_rule);
	}
	return g_test_run();
}
