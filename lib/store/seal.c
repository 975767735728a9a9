#include "store/seal.h"

#include "base/strings.h"
#include "inputs/variables.h"
#include "map/transfer.h"
#include "select/plan.h"
#include "store/private-edits.h"
#include "store/private-ids.h"
#include "store/private-names.h"
#include "store/private-slots.h"
#include "store/private-tables.h"
#include "store/private-text.h"
#include "store/private-traces.h"
#include "store/private-values.h"
#include "store/sealed.h"

#include <string.h>

typedef struct {
	TiaMap *draft;
	TiaSnapshot *bare; /* answers with what the commit alone shows */
	const TiaKey *key;
} Sealer;

static const char *keep(const Sealer *sealer, char *text)
{
	const char *kept = tia_map_keep(sealer->draft, text);
	g_free(text);
	return kept;
}

static char *with_tokens(const Sealer *sealer, const char *text, const char *separator)
{
	g_auto(GStrv) parts = g_strsplit(text, separator, -1);
	for (char **part = parts; *part; part++) {
		g_autofree char *name = *part;
		*part = *name ? tia_key_token(sealer->key, name) : g_strdup("");
	}
	return g_strjoinv(separator, parts);
}

/* The length of the leading directories that the commit has, with their last "/". */
static gsize tracked_length(const Sealer *sealer, const char *path)
{
	gsize length = 0;
	for (const char *slash = path; (slash = strchr(slash, '/')); length = ++slash - path) {
		g_autofree char *dir = g_strndup(path, slash - path);
		if (!tia_tree_holds(sealer->bare->tree, dir))
			break;
	}
	return length;
}

static char *hide_outside_path(const Sealer *sealer, const char *path)
{
	g_auto(GStrv) root = g_strsplit(tia_project_home(sealer->bare->project) + 1, "/", -1);
	g_auto(GStrv) parts = g_strsplit(path + 1, "/", -1);
	guint shared = 0;
	while (root[shared] && g_strcmp0(root[shared], parts[shared]) == 0)
		shared++;
	g_autofree char *tokens = with_tokens(sealer, path[1] ? path : "/.", "/");
	return g_strdup_printf(TIA_OUTSIDE "%u %u%s", shared,
			       shared ? g_strv_length(root) - shared : 0, tokens);
}

static char *hide_path(const Sealer *sealer, const char *path)
{
	if (*path == '/')
		return hide_outside_path(sealer, path);
	gsize length = tracked_length(sealer, path);
	g_autofree char *tokens = with_tokens(sealer, path + length, "/");
	return g_strdup_printf("%.*s%s", (int)length, path, tokens);
}

/* Whether the first component that the commit lacks is on disk. */
static gboolean leads_into_untracked(const Sealer *sealer, const char *path)
{
	gsize length = tracked_length(sealer, path);
	g_autofree char *first = g_strndup(path, length + strcspn(path + length, "/"));
	g_autofree char *absolute = tia_files_absolute(sealer->bare->files, first);
	return g_file_test(absolute, G_FILE_TEST_EXISTS);
}

static void seal_value(const Sealer *sealer, TiaFact *fact)
{
	if (fact->key_id || fact->value == TIA_DIGEST_UNKNOWN)
		return;
	fact->value = tia_seal_value(sealer->key, fact, fact->value);
	fact->key_id = tia_key_id(sealer->key);
}

/* The name of a missing file is taken to stand in the code, unless it is flagged as private. */
static void seal_observed_path(const Sealer *sealer, TiaFact *fact)
{
	const TiaTree *tree = sealer->bare->tree;
	const TiaTreeEntry *link = tia_tree_link_above(tree, fact->key);
	if (link && fact->kind <= TIA_FACT_LIST && fact->value == link->digest)
		fact->key = link->path;
	gboolean is_inside = *fact->key != '/';
	gboolean is_shown =
		is_inside &&
		(!fact->value ||
		 fact->value == tia_snapshot_observe(sealer->bare, fact->kind, fact->key));
	gboolean has_private_name =
		!tia_tree_holds(tree, fact->key) &&
		(!is_shown || fact->flags & TIA_FACT_PRIVATE_KEY || tia_token_find(fact->key) ||
		 (!fact->value && leads_into_untracked(sealer, fact->key) &&
		  fact->kind != TIA_FACT_CONFIG));
	if (!is_shown || has_private_name)
		seal_value(sealer, fact);
	if (has_private_name)
		fact->key = keep(sealer, hide_path(sealer, fact->key));
}

static void seal_variable(const Sealer *sealer, TiaFact *fact)
{
	gboolean has_private_name = (fact->flags & TIA_FACT_PRIVATE_KEY) != 0;
	if (has_private_name ||
	    (fact->value && !(fact->flags & TIA_FACT_SHOWN) && !tia_variable_is_public(fact->key)))
		seal_value(sealer, fact);
	if (has_private_name)
		fact->key = keep(sealer, tia_key_token(sealer->key, fact->key));
}

static void seal_line(const Sealer *sealer, TiaFact *fact)
{
	g_autofree char *path = tia_fact_changed_path(fact);
	if (!path || !tia_tree_find(sealer->bare->tree, path))
		*fact = (TiaFact){.kind = TIA_FACT_OPAQUE, .key = TIA_WITHHELD_CODE};
}

static void seal_effect(const Sealer *sealer, TiaFact *fact)
{
	const char *name;
	g_autofree char *path = tia_touched_path(fact->key, &name);
	/*
	 * Without the fact, whoever uses the note takes this change for a new one, and selects
	 * more.
	 */
	if (fact->flags & TIA_FACT_PRIVATE_KEY)
		fact->key = NULL;
	if (!path || tia_tree_holds(sealer->bare->tree, path))
		return;
	g_autofree char *hidden = hide_path(sealer, path);
	g_autofree char *token = tia_key_token(sealer->key, name);
	fact->key = keep(sealer, g_strconcat(hidden, ":", token, NULL));
}

static gboolean is_name_of_tracked_module(const Sealer *sealer, const char *name, gsize length)
{
	for (guint i = 0; i < sealer->draft->files->len; i++) {
		const char *module = tia_map_file(sealer->draft, i)->module;
		if (strncmp(module, name, length) == 0 && strchr(".", module[length]))
			return TRUE;
	}
	return FALSE;
}

/* No reader could find such a name again, so the module is unknown to all. */
static void seal_module(const Sealer *sealer, TiaFact *fact)
{
	guint index;
	if (g_ptr_array_find_with_equal_func(sealer->draft->imported, fact->key, g_str_equal,
					     &index))
		g_ptr_array_remove_index(sealer->draft->imported, index);
	*fact = (TiaFact){.kind = TIA_FACT_PACKAGE,
			  .key = "module that the note withholds",
			  .value = TIA_DIGEST_UNKNOWN};
}

static void seal_fact(const Sealer *sealer, TiaFact *fact)
{
	gboolean is_sealed = g_str_has_prefix(fact->key, TIA_OUTSIDE) && tia_token_find(fact->key);
	if (is_sealed || (fact->key_id && fact->key_id != tia_key_id(sealer->key)))
		return;
	if (fact->flags & TIA_FACT_PRIVATE_KEY &&
	    (fact->kind == TIA_FACT_MODULE || fact->kind == TIA_FACT_PACKAGE ||
	     fact->kind == TIA_FACT_SITE)) {
		seal_module(sealer, fact);
		return;
	}
	switch (fact->kind) {
	case TIA_FACT_VARIABLE:
		seal_variable(sealer, fact);
		break;
	case TIA_FACT_LINE:
		seal_line(sealer, fact);
		break;
	case TIA_FACT_CHECKOUT:
	case TIA_FACT_OPTIONS:
	case TIA_FACT_SITE:
		if (fact->value && !(fact->flags & TIA_FACT_SHOWN))
			seal_value(sealer, fact);
		break;
	case TIA_FACT_PACKAGE:
		if (g_str_has_suffix(fact->key, TIA_NAMESAKE) &&
		    !is_name_of_tracked_module(sealer, fact->key, strcspn(fact->key, ".")))
			fact->key = NULL;
		break;
	case TIA_FACT_FIXTURE:
	case TIA_FACT_MARKER:
	case TIA_FACT_MENTION:
	case TIA_FACT_OPAQUE:
		if (fact->flags & TIA_FACT_PRIVATE_KEY)
			*fact = (TiaFact){.kind = TIA_FACT_OPAQUE, .key = TIA_WITHHELD_CODE};
		break;
	case TIA_FACT_TOUCHES:
		seal_effect(sealer, fact);
		break;
	default:
		if (fact->kind <= TIA_FACT_CONFIG)
			seal_observed_path(sealer, fact);
		else if (!tia_tree_holds(sealer->bare->tree, fact->key) &&
			 (tia_fact_names_a_path(fact) || (fact->kind == TIA_FACT_SEARCHES &&
							  leads_into_untracked(sealer, fact->key))))
			fact->key = keep(sealer, hide_path(sealer, fact->key));
	}
}

static void seal_unit(const Sealer *sealer, TiaMapUnit *unit)
{
	if (*unit->shape.name)
		unit->shape.name = keep(sealer, tia_key_token(sealer->key, unit->shape.name));
	for (TiaPrint i = 0; i < TIA_N_PRINTS; i++)
		if (unit->shape.prints[i])
			unit->shape.prints[i] =
				tia_key_digest(sealer->key, TIA_LABEL_PRINT, unit->shape.prints[i]);
}

/* An untracked module keeps its units, so that a reader with the key loses no precision. */
static void seal_file(const Sealer *sealer, TiaFile *file)
{
	if (tia_token_find(file->path))
		return;
	file->path = keep(sealer, hide_path(sealer, file->path));
	file->module = keep(sealer, with_tokens(sealer, file->module, "."));
	if (file->digest != TIA_DIGEST_UNKNOWN)
		file->digest = tia_key_digest(sealer->key, TIA_LABEL_FILE, file->digest);
	file->flags = (file->flags & ~TIA_FILE_LISTED) |
		      (file->flags & TIA_FILE_TESTS ? TIA_FILE_UNCOLLECTED : 0);
	for (guint i = 0; i < file->n_units; i++)
		seal_unit(sealer, tia_map_unit(sealer->draft, file->first_unit + i));
}

/* What follows the path in a reason may quote an edit that was never committed. */
static const char *public_reason(const Sealer *sealer, const char *reason)
{
	const char *colon = strstr(reason, ": ");
	if (!colon)
		return reason;
	g_autofree char *path = g_strndup(reason, colon - reason);
	if (!tia_tree_find(sealer->bare->tree, path))
		return TIA_PRIVATE_CAUSE;
	g_autofree char *plain = g_strconcat(path, ": changed", NULL);
	return g_string_chunk_insert_const(sealer->draft->strings, plain);
}

static void add_committed(const Sealer *sealer, const char *path, GString *text)
{
	const TiaTreeEntry *entry = tia_tree_find(sealer->bare->tree, path);
	g_autofree char *content =
		entry ? tia_committed_text(sealer->bare->project->repo, entry) : NULL;
	if (content)
		g_string_append_printf(text, "%s\n%s\n", path, content);
}

/* The commit's files of settings, each after its path. */
static char *committed_settings(const Sealer *sealer)
{
	GString *text = g_string_new(NULL);
	add_committed(sealer, ".gittia", text);
	for (guint i = 0; i < sealer->draft->facts->len; i++)
		if (tia_map_fact(sealer->draft, i)->kind == TIA_FACT_CONFIG)
			add_committed(sealer, tia_map_fact(sealer->draft, i)->key, text);
	return g_string_free(text, FALSE);
}

/*
 * Whether the settings spell a pattern. A directory was made relative to the root, so only its
 * words can be looked for.
 */
static gboolean is_spelled(const char *pattern, const char *settings)
{
	if (!g_str_has_suffix(pattern, "/"))
		return strstr(settings, pattern) != NULL;
	g_autoptr(TiaText) words = tia_text_new();
	tia_text_add(words, settings);
	return tia_text_covers(words, pattern);
}

/* Patterns of tests can come from options or untracked settings, and are then private. */
static void seal_patterns(const Sealer *sealer)
{
	g_autofree char *settings = NULL;
	for (guint i = 0; i < sealer->draft->test_patterns->len; i++) {
		const char *pattern = sealer->draft->test_patterns->pdata[i];
		gboolean is_dir = g_str_has_suffix(pattern, "/");
		g_autofree char *dir =
			is_dir && pattern[1] ? g_strndup(pattern + 1, strlen(pattern) - 2) : NULL;
		if (g_strv_contains(TIA_STRV("test_*.py", "*_test.py", "*.py", "test*.txt"),
				    pattern) ||
		    (dir && tia_tree_holds(sealer->bare->tree, dir)))
			continue;
		settings = settings ? settings : committed_settings(sealer);
		if (!is_spelled(pattern, settings))
			sealer->draft->test_patterns->pdata[i] =
				is_dir ? TIA_WITHHELD_DIRS : TIA_WITHHELD_NAMES;
	}
}

TiaMap *tia_map_seal(const TiaMap *map, TiaSnapshot *commit)
{
	g_autoptr(TiaMap) draft = tia_map_draft(map);
	g_autoptr(TiaSnapshot) bare = tia_snapshot_new(commit->project, commit->tree, NULL);
	bare->files->is_bare = TRUE;
	const Sealer sealer = {draft, bare, tia_repo_key(commit->project->repo)};
	tia_traces_seal(draft, bare);
	seal_patterns(&sealer);
	tia_names_hide(draft, commit);
	for (guint i = 0; i < draft->files->len; i++)
		if (!tia_tree_find(commit->tree, tia_map_file(draft, i)->path))
			seal_file(&sealer, tia_map_file(draft, i));
	for (guint i = 0; i < draft->facts->len; i++)
		if (tia_map_fact(draft, i)->key)
			seal_fact(&sealer, tia_map_fact(draft, i));
	tia_slots_seal(draft, sealer.key);
	tia_tables_seal(draft, sealer.key);
	tia_values_seal(draft, sealer.key);
	for (guint i = 0; i < draft->tests->len; i++) {
		TiaTest *test = tia_map_test(draft, i);
		test->reason = public_reason(&sealer, test->reason);
		if (tia_token_find(tia_map_file(draft, test->file)->path))
			test->id = NULL;
	}
	if (draft->is_outdated)
		tia_ids_unflag_spelled(draft, commit);
	tia_ids_hide(draft, sealer.key);
	TiaMap *sealed = tia_map_rebuild(draft);
	bare->tree = NULL;
	return sealed;
}
