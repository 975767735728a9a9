/*
 * A clock, a device or a C library's socket leaves no trace in a recording. So a skip stands only
 * if the code that decided it calls nothing outside the project but what is known to be observed.
 */

#include "select/skips.h"

#include "base/strings.h"
#include "select/resolve.h"

#include <string.h>

struct TiaSkips {
	const TiaMap *map;
	TiaProgram *program;
	gboolean has_probed; /* before any test, where the answer may have been kept anywhere */
};

/* One search for something unobserved. It has a queue, since names can chain without limit. */
typedef struct {
	TiaSkips *skips;
	GHashTable *seen;	  /* TiaUsage pointers */
	GArray *queue;		  /* Code */
	guint flags;		  /* of the name that is being followed */
	gboolean may_call_values; /* the code that has it may call what it only names */
	gboolean calls_results;	  /* it calls a member of an object that has no name */
	gboolean is_unobserved;
} Search;

typedef struct {
	TiaPlace place;
	gboolean is_body;
	gboolean is_called; /* what this statement binds is called, or a member of that */
} Code;

/* Their results follow from their arguments, the interpreter, and files and variables that are
 * read.
 */
static gboolean is_observed_call(const char *name)
{
	for (const char *const *known = TIA_STRV(
		     "builtins", "collections", "contextlib", "dataclasses", "decimal", "enum",
		     "fractions", "functools", "glob", "importlib", "inspect", "io", "itertools",
		     "json", "logging", "math", "operator", "os.environ", "os.fspath", "os.getenv",
		     "os.listdir", "os.name", "os.path", "os.sep", "packaging.specifiers",
		     "packaging.version", "pathlib", "platform.python_implementation",
		     "platform.python_version", "platform.python_version_tuple", "platform.system",
		     "pytest", "re", "shutil.which", "string", "struct", "sys.byteorder",
		     "sys.gettrace", "sys.implementation", "sys.maxsize", "sys.modules", "sys.path",
		     "sys.platform", "sys.version", "sys.version_info", "sysconfig", "textwrap",
		     "types", "typing", "unittest", "warnings");
	     *known; known++)
		if (g_str_has_prefix(name, *known) && strchr(".", name[strlen(*known)]))
			return !g_strv_contains(
				TIA_STRV("builtins.eval", "builtins.exec", "builtins.input"), name);
	return FALSE;
}

static gboolean is_unobserved_name(const Search *search, const char *name)
{
	guint flags = search->flags;
	if (flags & TIA_REF_CALLED && !(flags & TIA_REF_DISCARDED) &&
	    (search->may_call_values || search->calls_results) &&
	    g_strv_contains(TIA_STRV("builtins.__import__", "importlib.import_module",
				     "pytest.importorskip"),
			    name))
		return TRUE;
	if (search->calls_results && !(flags & TIA_REF_IMPORT) &&
	    g_strv_contains(TIA_STRV("sys.modules", "sys.modules.get"), name))
		return TRUE;
	if (flags & TIA_REF_RECALLED && g_str_equal(name, "builtins.getattr"))
		return TRUE;
	gboolean is_kept =
		search->may_call_values && flags & TIA_REF_VALUE && !(flags & TIA_REF_IMPORT);
	return (is_kept || flags & (TIA_REF_CALLED | TIA_REF_DECORATOR)) && !is_observed_call(name);
}

static void enqueue(Search *search, Code code)
{
	if (code.place.unit >= code.place.source->outline->n_units) {
		search->is_unobserved = TRUE;
		return;
	}
	const TiaUnit *unit = tia_place_unit(code.place);
	/* A statement has no body, so that can stand for its being called. */
	if (g_hash_table_add(
		    search->seen,
		    (gpointer)(code.is_body || code.is_called ? &unit->body : &unit->head)))
		g_array_append_val(search->queue, code);
}

static void add_code(Search *search, TiaPlace place, gboolean is_body)
{
	enqueue(search, (Code){place, is_body, FALSE});
}

static TiaPlace place_of(const TiaSkips *skips, guint unit)
{
	const TiaFile *file = tia_map_file(skips->map, tia_map_unit(skips->map, unit)->file);
	return (TiaPlace){tia_program_source(skips->program, file->path), unit - file->first_unit};
}

static gboolean is_unobserved(const TiaFact *fact)
{
	return fact->kind == TIA_FACT_UNSEEN || fact->kind == TIA_FACT_OPAQUE;
}

static void add_set(Search *search, TiaSetId set, gboolean with_code)
{
	const TiaMap *map = search->skips->map;
	g_autoptr(GArray) deps = tia_map_expand(map, set);
	for (guint i = 0; i < deps->len; i++) {
		TiaDep dep = g_array_index(deps, TiaDep, i);
		if (tia_dep_kind(dep) == TIA_DEP_FACT) {
			const TiaFact *fact = tia_map_fact(map, tia_dep_index(dep));
			search->is_unobserved |= is_unobserved(fact) ||
						 (with_code && fact->kind == TIA_FACT_LIBRARY);
		} else if (with_code) {
			TiaPlace place = place_of(search->skips, tia_dep_index(dep));
			add_code(search, place,
				 tia_shape_has_body(&tia_map_unit(map, tia_dep_index(dep))->shape));
		}
	}
}

static void follow(const TiaStep *step, gpointer data)
{
	Search *search = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (step->kind == TIA_STEP_EXTERNAL)
		search->is_unobserved |= is_unobserved_name(search, step->name);
	if (step->kind == TIA_STEP_MODULE && step->name)
		search->is_unobserved = TRUE;
	if (!unit)
		return;
	gboolean is_called = unit->shape.kind == TIA_UNIT_STATEMENT &&
			     search->flags & TIA_REF_CALLED && !(search->flags & TIA_REF_DECORATOR);
	enqueue(search, (Code){{step->source, step->unit}, FALSE, is_called});
	if (unit->shape.kind != TIA_UNIT_CLASS)
		return;
	const TiaOutline *outline = step->source->outline;
	for (guint member = step->unit;
	     (member = tia_outline_next_member(outline, step->unit, member)) != TIA_NO_UNIT;)
		if (outline->units[member].shape.kind == TIA_UNIT_STATEMENT)
			add_code(search, (TiaPlace){step->source, member}, FALSE);
}

static void follow_name(Search *search, TiaSource *source, const char *name)
{
	search->flags = 0;
	tia_resolve(search->skips->program, source, TIA_NO_UNIT, name, follow, search);
}

static void look_into(Search *search, Code code)
{
	const TiaMap *map = search->skips->map;
	const TiaUnit *unit = tia_place_unit(code.place);
	const TiaUsage *usage = code.is_body ? &unit->body : &unit->head;
	search->is_unobserved |=
		unit->shape.kind == TIA_UNIT_OPAQUE || usage->flags & TIA_USE_UNREADABLE;
	search->may_call_values = code.is_body || code.is_called;
	search->calls_results = FALSE;
	for (guint i = 0; i < usage->n_refs; i++)
		search->calls_results |=
			*usage->refs[i].chain == '.' && usage->refs[i].flags & TIA_REF_CALLED;
	for (guint i = 0; i < usage->n_refs; i++) {
		search->flags = usage->refs[i].flags;
		if (search->flags & (TIA_REF_ANNOTATION | TIA_REF_QUOTED))
			continue;
		guint owner = code.is_body ? TIA_NO_UNIT
					   : tia_outline_owner(code.place.source->outline,
							       code.place.unit);
		tia_resolve(search->skips->program, code.place.source, owner, usage->refs[i].chain,
			    follow, search);
	}
	guint file = tia_map_find_file(map, code.place.source->path);
	if (file == TIA_NO_FILE || code.place.unit >= tia_map_file(map, file)->n_units)
		return;
	const TiaMapUnit *recorded =
		tia_map_unit(map, tia_map_file(map, file)->first_unit + code.place.unit);
	add_set(search, recorded->fills, TRUE);
	if (!code.is_body)
		add_set(search, recorded->context, TRUE);
	/* The callers of a cache get what an earlier call has found. */
	if (recorded->shape.flags & TIA_UNIT_MEMO || recorded->fills)
		add_code(search, code.place, TRUE);
}

static Search search_begin(TiaSkips *skips)
{
	return (Search){skips,
			g_hash_table_new(NULL, NULL),
			g_array_new(FALSE, FALSE, sizeof(Code)),
			0,
			FALSE,
			FALSE,
			FALSE};
}

/* Returns whether all was observed. */
static gboolean search_end(Search *search)
{
	for (guint i = 0; !search->is_unobserved && i < search->queue->len; i++)
		look_into(search, g_array_index(search->queue, Code, i));
	g_hash_table_unref(search->seen);
	g_array_unref(search->queue);
	return !search->is_unobserved && !tia_program_budget(search->skips->program)->shortage;
}

static gboolean probes(const TiaMap *map, TiaSetId set, gboolean with_programs)
{
	g_autoptr(GPtrArray) facts = set ? tia_map_facts(map, set) : NULL;
	for (guint i = 0; facts && i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if ((with_programs && fact->kind == TIA_FACT_OPAQUE) ||
		    (fact->kind == TIA_FACT_UNSEEN && g_str_equal(fact->key, TIA_UNSEEN_SOCKET)))
			return TRUE;
	}
	return FALSE;
}

static gboolean probes_before_tests(const TiaMap *map, gboolean with_programs)
{
	for (guint i = 0; i < map->units->len; i++)
		if (probes(map, tia_map_unit(map, i)->context, with_programs))
			return TRUE;
	return probes(map, map->session, with_programs);
}

gboolean tia_deselections_stand(const TiaMap *map)
{
	return !probes_before_tests(map, FALSE);
}

TiaSkips *tia_skips_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings)
{
	TiaSkips *skips = g_new(TiaSkips, 1);
	*skips = (TiaSkips){map, tia_program_new(map, inputs, settings),
			    probes_before_tests(map, TRUE)};
	return skips;
}

void tia_skips_free(TiaSkips *skips)
{
	tia_program_free(skips->program);
	g_free(skips);
}

/* The decorators of a test and of what holds it, and the marks of its file and its parameters. */
static void add_marks(Search *search, const TiaTest *test, TiaSetId function)
{
	const TiaMap *map = search->skips->map;
	const TiaFile *file = tia_map_file(map, test->file);
	g_autoptr(GArray) own = tia_map_expand(map, function);
	for (guint i = 0; i < own->len; i++) {
		TiaDep dep = g_array_index(own, TiaDep, i);
		if (tia_dep_kind(dep) != TIA_DEP_UNIT)
			continue;
		for (TiaPlace place = place_of(search->skips, tia_dep_index(dep));
		     place.unit < place.source->outline->n_units;
		     place.unit = tia_place_unit(place)->shape.parent)
			add_code(search, place, FALSE);
	}
	const char *names = strstr(test->id, "::");
	g_autofree char *first = names ? g_strndup(names + 2, strcspn(names + 2, ":[")) : NULL;
	if (first && file->flags & TIA_FILE_LOADED) {
		TiaSource *source = tia_program_source(search->skips->program, file->path);
		follow_name(search, source, first);
		follow_name(search, source, "pytestmark");
	}
	add_set(search, file->collection, TRUE);
}

/* Otherwise a plugin added the mark, and what that goes by is unknown. */
static gboolean has_marking_hook(const Search *search)
{
	for (guint i = 0; i < search->queue->len; i++) {
		const TiaUsage *body =
			&tia_place_unit(g_array_index(search->queue, Code, i).place)->body;
		for (guint j = 0; j < body->n_refs; j++)
			if (g_str_equal(tia_chain_last(body->refs[j].chain), "add_marker"))
				return TRUE;
	}
	return FALSE;
}

gboolean tia_skip_of_test_stands(TiaSkips *skips, const TiaTest *test, TiaSkipKind kind,
				 TiaSetId function)
{
	if (skips->has_probed)
		return FALSE;
	Search search = search_begin(skips);
	if (kind == TIA_SKIP_BY_HOOK) {
		add_set(&search, skips->map->session, TRUE);
		search.is_unobserved |= !has_marking_hook(&search);
	}
	add_marks(&search, test, function);
	if (kind >= TIA_SKIP_BY_OUTCOME)
		add_set(&search, test->deps, kind == TIA_SKIP_BY_CODE);
	return search_end(&search);
}

gboolean tia_skip_of_file_stands(TiaSkips *skips, const TiaFile *file, TiaSkipKind kind, guint line)
{
	if (skips->has_probed || (kind == TIA_SKIP_BY_CODE && (!line || !file->n_units)))
		return FALSE;
	Search search = search_begin(skips);
	TiaSource *source = tia_program_source(skips->program, file->path);
	for (guint i = 0; kind == TIA_SKIP_BY_CODE && i < source->outline->n_units; i++) {
		const TiaUnit *unit = &source->outline->units[i];
		if (unit->first_line <= line && line <= unit->last_line)
			add_code(&search, (TiaPlace){source, i}, FALSE);
	}
	return search_end(&search);
}

static gboolean ignores_files(const TiaUnit *unit)
{
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (g_str_has_prefix(unit->head.refs[i].chain, "collect_ignore"))
			return TRUE;
	return strstr(unit->shape.name, "collect_ignore") ||
	       g_str_equal(unit->shape.name, "pytest_ignore_collect");
}

/* Adds the units that do, with the statements around them. */
static void add_ignoring_code(Search *search, TiaSource *source)
{
	const TiaOutline *outline = source->outline;
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		if (!ignores_files(unit))
			continue;
		add_code(search, (TiaPlace){source, i}, tia_shape_has_body(&unit->shape));
		for (guint j = 0; j < outline->n_units; j++)
			if (outline->units[j].first_line <= unit->first_line &&
			    unit->first_line <= outline->units[j].last_line)
				add_code(search, (TiaPlace){source, j}, FALSE);
	}
}

gboolean tia_ignored_files_stand(TiaSkips *skips)
{
	Search search = search_begin(skips);
	for (guint i = 0; i < skips->map->files->len; i++) {
		const TiaFile *file = tia_map_file(skips->map, i);
		if (file->flags & TIA_FILE_PLUGIN && file->n_units)
			add_ignoring_code(&search, tia_program_source(skips->program, file->path));
	}
	search.is_unobserved |= search.queue->len && !tia_deselections_stand(skips->map);
	return search_end(&search);
}
