#include "store/private-ids.h"

#include "map/red.h"
#include "store/private-edits.h"
#include "store/private-inputs.h"

#include <string.h>

/* What is known of one test file. */
typedef struct {
	guint index;
	char *source;
	TiaText *spelled; /* its own words */
	/* Collecting it read a private input, which its ids may hold in any form. */
	gboolean is_privy;
} TestFile;

static void test_file_clear(TestFile *file)
{
	g_free(file->source);
	g_clear_pointer(&file->spelled, tia_text_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestFile, test_file_clear)

/* Returns whether it is another than before. */
static gboolean open_test_file(TestFile *file, TiaSnapshot *snapshot, const TiaMap *map,
			       guint index)
{
	if (file->spelled && file->index == index)
		return FALSE;
	test_file_clear(file);
	const char *path = tia_map_file(map, index)->path;
	g_autoptr(GBytes) content = tia_files_read(snapshot->files, path);
	gsize size = content ? g_bytes_get_size(content) : 0;
	*file = (TestFile){index, g_strndup(size ? g_bytes_get_data(content, NULL) : "", size),
			   tia_text_new(), FALSE};
	tia_text_add(file->spelled, file->source);
	tia_text_add(file->spelled, path);
	return TRUE;
}

/* The names of the units of the files that git lists. */
static GHashTable *defined_names(const TiaMap *map)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < map->units->len; i++)
		if (tia_map_file(map, tia_map_unit(map, i)->file)->flags & TIA_FILE_LISTED)
			g_hash_table_add(names, (char *)tia_map_unit(map, i)->shape.name);
	return names;
}

/*
 * The end of an id, after its path and after the class and function names that the project defines.
 */
static const char *computed_part(const TiaMap *map, const TiaTest *test, GHashTable *defined)
{
	const char *rest = test->id + strlen(tia_map_file(map, test->file)->path);
	while (g_str_has_prefix(rest, "::")) {
		g_autofree char *name = g_strndup(rest + 2, strcspn(rest + 2, ":["));
		if (!g_hash_table_contains(defined, name))
			break;
		rest += 2 + strlen(name);
	}
	return rest;
}

static gboolean holds_outside_path(const char *text, const TestFile *file)
{
	for (const char *at = text; (at = strchr(at, '/')); at++) {
		gsize length = 1 + strcspn(at + 1, "/]");
		if (length == 1 || at[length] != '/' || (at > text && g_ascii_isalnum(at[-1])))
			continue;
		g_autofree char *top = g_strndup(at, length);
		g_autofree char *path = g_strndup(at, strcspn(at, "]-"));
		if (g_file_test(top, G_FILE_TEST_IS_DIR) && !strstr(file->source, path))
			return TRUE;
	}
	return FALSE;
}

/* pytest writes what is not ASCII as \xe9 or \u20ac, and doubles a backslash. */
static char *unescape(const char *text)
{
	GString *plain = g_string_new(NULL);
	for (; *text; text++) {
		gsize digits = *text != '\\' ? 0 : text[1] == 'x' ? 2 : text[1] == 'u' ? 4 : 0;
		if (digits && strspn(text + 2, "0123456789abcdef") >= digits) {
			g_autofree char *hex = g_strndup(text + 2, digits);
			g_string_append_unichar(plain, MAX(g_ascii_strtoull(hex, NULL, 16), 1));
			text += 1 + digits;
		} else {
			text += *text == '\\' && text[1] == '\\';
			g_string_append_c(plain, *text);
		}
	}
	return g_string_free(plain, FALSE);
}

static void add_set(TiaPrivateInputs *inputs, const TiaMap *map, TiaSetId set, GHashTable *seen)
{
	if (!set || !g_hash_table_add(seen, GUINT_TO_POINTER(set)))
		return;
	g_autoptr(GPtrArray) facts = tia_map_facts(map, set);
	for (guint i = 0; i < facts->len; i++)
		tia_private_inputs_add(inputs, facts->pdata[i]);
}

static TiaPrivateInputs *inputs_of_collection(const TiaMap *map, TiaSnapshot *snapshot,
					      const TiaTree *commit)
{
	TiaPrivateInputs *inputs = tia_private_inputs_new(snapshot, commit, map);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	add_set(inputs, map, map->session, seen);
	for (guint i = 0; i < map->files->len; i++)
		add_set(inputs, map, tia_map_file(map, i)->collection, seen);
	for (guint i = 0; i < map->units->len; i++)
		add_set(inputs, map, tia_map_unit(map, i)->context, seen);
	/* A run that died has not told what it read. */
	inputs->is_complete &= map->session != TIA_EMPTY_SET;
	return inputs;
}

static gboolean has_private_fact(const TiaPrivateInputs *inputs, const TiaMap *map, TiaSetId set)
{
	g_autoptr(GPtrArray) facts = set ? tia_map_facts(map, set) : NULL;
	for (guint i = 0; facts && i < facts->len; i++)
		if (tia_private_inputs_include(inputs, facts->pdata[i]))
			return TRUE;
	return FALSE;
}

static gboolean is_privy(const TiaPrivateInputs *inputs, const TiaMap *map, const TiaFile *file)
{
	/* What a library reads as it is imported is none of this file's doing. */
	for (guint i = file->first_unit; i < file->first_unit + file->n_units; i++)
		if (tia_map_unit(map, i)->shape.kind != TIA_UNIT_IMPORT &&
		    has_private_fact(inputs, map, tia_map_unit(map, i)->context))
			return TRUE;
	return !inputs->is_complete || has_private_fact(inputs, map, file->collection);
}

static void flag_edited(TiaMap *map, TiaSnapshot *snapshot, const TiaTree *commit)
{
	g_autoptr(TiaEditedText) edited = tia_edited_text_new(snapshot->project->repo, commit);
	gboolean has_edits = tia_edited_text_add_modules(edited, map);
	for (guint i = 0; has_edits && i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		g_autofree char *text =
			unescape(test->id + strlen(tia_map_file(map, test->file)->path));
		if (tia_edited_text_occurs_in(edited, text))
			test->flags |= TIA_TEST_EDITED_ID;
	}
}

void tia_ids_flag(TiaMap *map, TiaSnapshot *snapshot, const TiaTree *commit)
{
	flag_edited(map, snapshot, commit);
	g_autoptr(GHashTable) defined = defined_names(map);
	g_autoptr(TiaPrivateInputs) inputs = NULL;
	g_auto(TestFile) file = {0};
	for (guint i = 0; i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		g_autofree char *text = unescape(computed_part(map, test, defined));
		if (!*text)
			continue;
		inputs = inputs ? inputs : inputs_of_collection(map, snapshot, commit);
		if (open_test_file(&file, snapshot, map, test->file))
			file.is_privy = is_privy(inputs, map, tia_map_file(map, test->file));
		if (holds_outside_path(text, &file) ||
		    (!tia_text_covers(file.spelled, text) &&
		     (file.is_privy || tia_text_occurs_in(inputs->text, text, file.spelled))))
			test->flags |= TIA_TEST_PRIVATE_ID;
	}
}

void tia_ids_unflag_spelled(TiaMap *map, TiaSnapshot *snapshot)
{
	g_auto(TestFile) file = {0};
	for (guint i = 0; i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		if (!(test->flags & TIA_TEST_PRIVATE_ID))
			continue;
		open_test_file(&file, snapshot, map, test->file);
		g_autofree char *text = unescape(test->id + strcspn(test->id, "["));
		if (tia_text_covers(file.spelled, text) && !holds_outside_path(text, &file))
			test->flags &= ~TIA_TEST_PRIVATE_ID;
	}
}

static void hide(TiaMap *draft, TiaTest *test, const char *computed, const TiaKey *key)
{
	g_autofree char *token = tia_key_token(key, test->id);
	gboolean has_name = *computed == '[';
	g_autofree char *id =
		has_name ? g_strdup_printf("%.*s[%s]", (int)(computed - test->id), test->id, token)
			 : g_strconcat(tia_map_file(draft, test->file)->path, "::", token, NULL);
	test->id = tia_map_keep(draft, id);
	/*
	 * Rules can match the names in an id, so a pass counts only as long as those are in clear.
	 */
	if (!has_name && test->status == TIA_TEST_PASSED) {
		test->status = TIA_TEST_PENDING;
		test->reason = "has a name that the note withholds";
	}
	test->excuse = has_name ? test->excuse : 0;
}

void tia_ids_hide(TiaMap *draft, const TiaKey *key)
{
	g_autoptr(GHashTable) defined = defined_names(draft);
	g_autoptr(GHashTable) hidden = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < draft->tests->len; i++) {
		TiaTest *test = tia_map_test(draft, i);
		const char *id = test->id;
		gboolean is_edited = (test->flags & TIA_TEST_EDITED_ID) != 0;
		test->flags &= ~TIA_TEST_EDITED_ID;
		if (!id || tia_token_find(id))
			continue;
		const char *computed = computed_part(draft, test, defined);
		/*
		 * Such a test may exist only in an uncommitted edit, so the note leaves it out. If
		 * it does exist, it runs as a new one.
		 */
		TiaFile *file = tia_map_file(draft, test->file);
		if ((file->flags & TIA_FILE_UNCOLLECTED || draft->awaits_survey) &&
		    (is_edited ||
		     (*computed == ':' && test->status != TIA_TEST_PASSED && file->n_units))) {
			test->id = NULL;
			file->flags |= TIA_FILE_UNCOLLECTED;
		} else if (test->flags & TIA_TEST_PRIVATE_ID) {
			hide(draft, test, computed, key);
		}
		if (test->id && test->id != id)
			g_hash_table_insert(hidden, (char *)id, (char *)test->id);
	}
	tia_reds_rename(draft, hidden);
}

static GHashTable *ids_by_token(const TiaMap *map, const TiaKey *key)
{
	GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (!tia_token_find(test->id))
			g_hash_table_insert(ids, tia_key_token(key, test->id), (char *)test->id);
	}
	return ids;
}

void tia_ids_reveal(TiaMap *map, const TiaMap *known, TiaRepo *repo)
{
	g_autoptr(GHashTable) ids = NULL;
	g_autoptr(GHashTable) present = NULL;
	g_autoptr(GHashTable) revealed = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		const char *found = tia_token_find(test->id);
		if (!found)
			continue;
		ids = ids ? ids : ids_by_token(known, tia_repo_key(repo));
		present = present ? present : tia_map_tests_by_id(map);
		g_autofree char *token = g_strndup(found, TIA_TOKEN_LENGTH);
		const char *id = g_hash_table_lookup(ids, token);
		if (!id || g_hash_table_contains(present, id))
			continue;
		id = tia_map_keep(map, id);
		g_hash_table_insert(revealed, (char *)test->id, (char *)id);
		test->id = id;
	}
	tia_reds_rename(map, revealed);
}
