#include "drift/changes.h"

#include "drift/recording.h"
#include "source/parse.h"

#include <string.h>

/* All definitions of one label in a file, with their inner functions. */
typedef struct {
	char *label;
	guint line;
	TiaDigest prints[TIA_N_PRINTS];
} Function;

typedef struct {
	TiaOutline *outline;
	GPtrArray *functions; /* Function, in source order */
	GHashTable *by_label;
} Version;

static void function_free(Function *function)
{
	g_free(function->label);
	g_free(function);
}

static void version_clear(Version *version)
{
	tia_outline_free(version->outline);
	g_hash_table_unref(version->by_label);
	g_ptr_array_unref(version->functions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Version, version_clear)

/* The outermost function among a unit and those around it, or TIA_NO_UNIT. */
static guint enclosing_function(const TiaOutline *outline, guint unit)
{
	guint found = TIA_NO_UNIT;
	for (; unit != TIA_NO_UNIT; unit = outline->units[unit].shape.parent)
		if (outline->units[unit].shape.kind == TIA_UNIT_FUNCTION)
			found = unit;
	return found;
}

char *tia_drift_label_at(const TiaOutline *outline, guint line)
{
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		if (unit->shape.kind == TIA_UNIT_FUNCTION && unit->first_line <= line &&
		    line <= unit->last_line)
			return tia_outline_label(outline, i);
	}
	return NULL;
}

static Version version_of(GBytes *source)
{
	gsize length;
	const char *text = g_bytes_get_data(source, &length);
	Version version = {tia_outline_parse(length ? text : "", length),
			   g_ptr_array_new_with_free_func((GDestroyNotify)function_free),
			   g_hash_table_new(g_str_hash, g_str_equal)};
	const TiaOutline *outline = version.outline;
	for (guint i = 0; i < outline->n_units; i++) {
		guint owner = enclosing_function(outline, i);
		if (owner == TIA_NO_UNIT || outline->units[owner].shape.flags & TIA_UNIT_OVERLOAD)
			continue;
		g_autofree char *label = tia_outline_label(outline, owner);
		Function *function = g_hash_table_lookup(version.by_label, label);
		if (!function) {
			function = g_new(Function, 1);
			*function = (Function){
				g_steal_pointer(&label), outline->units[i].first_line, {0}};
			g_ptr_array_add(version.functions, function);
			g_hash_table_insert(version.by_label, function->label, function);
		}
		for (int part = 0; part < TIA_N_PRINTS; part++) {
			TiaDigest *print = &function->prints[i == owner ? part : TIA_PRINT_BODY];
			*print = tia_digest_mix(*print, outline->units[i].shape.prints[part]);
		}
	}
	return version;
}

static gboolean mentions(const TiaUsage *usage, const char *name)
{
	for (guint i = 0; i < usage->n_refs; i++) {
		const char *chain = usage->refs[i].chain;
		if (g_str_has_prefix(chain, name) && strchr(".", chain[strlen(name)]))
			return TRUE;
	}
	return usage->flags & TIA_USE_UNREADABLE;
}

/* An extracted helper, say: only code that has changed too can get at it. */
static gboolean is_harmless_addition(const TiaUnit *unit, const TiaOutline *before)
{
	const TiaShape *shape = &unit->shape;
	if (shape->kind != TIA_UNIT_FUNCTION || shape->parent != TIA_NO_UNIT ||
	    g_str_has_prefix(shape->name, "__"))
		return FALSE;
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & (TIA_REF_DECORATOR | TIA_REF_CALLED))
			return FALSE;
	for (guint i = 0; i < before->n_units; i++) {
		const TiaUnit *old = &before->units[i];
		if (strstr(old->shape.name, shape->name) || mentions(&old->head, shape->name) ||
		    mentions(&old->body, shape->name))
			return FALSE;
	}
	return TRUE;
}

static gboolean is_decorated(const TiaUnit *unit)
{
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_DECORATOR)
			return TRUE;
	return FALSE;
}

/* Of all that runs when the file is imported. `before` may be NULL. */
static TiaDigest print_of_rest(const TiaOutline *outline, const Version *before)
{
	TiaDigest print = TIA_DIGEST_ABSENT;
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		guint owner = enclosing_function(outline, i);
		if ((owner != TIA_NO_UNIT && owner != i) ||
		    (before && !g_hash_table_contains(before->by_label, unit->shape.name) &&
		     is_harmless_addition(unit, before->outline)))
			continue;
		g_autofree char *label = *unit->shape.name ? tia_outline_label(outline, i) : NULL;
		print = tia_digest_mix(print, tia_digest_string(label ? label : ""));
		print = tia_digest_mix(print, unit->shape.parent == TIA_NO_UNIT);
		for (int part = 0; part < TIA_N_PRINTS; part++)
			if (owner == TIA_NO_UNIT || part < TIA_PRINT_META ||
			    (part == TIA_PRINT_META && is_decorated(unit)))
				print = tia_digest_mix(print, unit->shape.prints[part]);
	}
	return print;
}

static void add_function(TiaDriftChanges *changes, const char *path, const Function *function,
			 TiaDriftChangeKind kind)
{
	TiaDriftChange *change = g_new(TiaDriftChange, 1);
	*change = (TiaDriftChange){g_strdup(path), g_strdup(function->label), function->line, kind};
	g_ptr_array_add(changes->functions, change);
	g_hash_table_add(changes->places, tia_drift_place(path, function->label));
}

static void compare(TiaDriftChanges *changes, const char *path, const Function *old,
		    const Function *new)
{
	if (!old)
		add_function(changes, path, new, TIA_DRIFT_ADDED);
	else if (old->prints[TIA_PRINT_HEAD] != new->prints[TIA_PRINT_HEAD])
		add_function(changes, path, new, TIA_DRIFT_RESIGNED);
	else if (old->prints[TIA_PRINT_BODY] != new->prints[TIA_PRINT_BODY] ||
		 old->prints[TIA_PRINT_DECORATORS] != new->prints[TIA_PRINT_DECORATORS])
		add_function(changes, path, new, TIA_DRIFT_EDITED);
	else if (old->prints[TIA_PRINT_META] != new->prints[TIA_PRINT_META])
		g_hash_table_add(changes->places, tia_drift_place(path, new->label));
}

static gboolean is_opaque(const TiaOutline *outline)
{
	return outline->n_units && outline->units[0].shape.kind == TIA_UNIT_OPAQUE;
}

void tia_drift_changes_add_source(TiaDriftChanges *changes, const char *path, GBytes *before,
				  GBytes *after)
{
	g_auto(Version) old = version_of(before);
	g_auto(Version) new = version_of(after);
	if (print_of_rest(old.outline, NULL) != print_of_rest(new.outline, &old))
		tia_drift_changes_add_file(changes, path);
	if (is_opaque(old.outline) || is_opaque(new.outline))
		return;
	for (guint i = 0; i < new.functions->len; i++) {
		const Function *function = new.functions->pdata[i];
		compare(changes, path, g_hash_table_lookup(old.by_label, function->label),
			function);
	}
	for (guint i = 0; i < old.functions->len; i++) {
		const Function *function = old.functions->pdata[i];
		if (!g_hash_table_contains(new.by_label, function->label))
			add_function(changes, path, function, TIA_DRIFT_REMOVED);
	}
}

void tia_drift_changes_add_file(TiaDriftChanges *changes, const char *path)
{
	g_hash_table_add(changes->places, tia_drift_place(path, ""));
}

static void change_free(TiaDriftChange *change)
{
	g_free(change->path);
	g_free(change->label);
	g_free(change);
}

TiaDriftChanges *tia_drift_changes_new(void)
{
	TiaDriftChanges *changes = g_new(TiaDriftChanges, 1);
	changes->functions = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
	changes->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return changes;
}

void tia_drift_changes_free(TiaDriftChanges *changes)
{
	g_ptr_array_unref(changes->functions);
	g_hash_table_unref(changes->places);
	g_free(changes);
}

gboolean tia_drift_is_private(const char *path, const char *label)
{
	g_autofree char *place = tia_drift_place(path, label);
	g_auto(GStrv) parts = g_strsplit_set(place, "/.:", -1);
	for (char **part = parts; *part; part++)
		if (**part == '_' && !g_str_has_suffix(*part, "__"))
			return TRUE;
	return FALSE;
}
