/* The file is a series of "TOKEN\0TEXT\0", the newest first. */

#include "coverage/withheld.h"

#include "git/git.h"

#include <string.h>

#define MAX_BYTES (16U << 20)

static char *file_of(const TiaDatabase *database)
{
	return g_build_filename(tia_database_dir(database), "coverage-names", NULL);
}

static GString *read_pairs(const TiaDatabase *database)
{
	g_autofree char *file = file_of(database);
	g_autofree char *content = NULL;
	gsize length = 0;
	g_file_get_contents(file, &content, &length, NULL);
	while (length && content[length - 1])
		length--;
	return g_string_new_len(content, (gssize)length);
}

static gboolean next_pair(const GString *pairs, gsize *offset, const char **token,
			  const char **text)
{
	return (*token = tia_next_record(pairs, offset)) &&
	       (*text = tia_next_record(pairs, offset));
}

static void append_pair(GString *pairs, const char *token, const char *text)
{
	g_string_append_len(pairs, token, (gssize)strlen(token) + 1);
	g_string_append_len(pairs, text, (gssize)strlen(text) + 1);
}

GHashTable *tia_withheld_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

GHashTable *tia_withheld_load(const TiaDatabase *database)
{
	GHashTable *texts = tia_withheld_new();
	g_autoptr(GString) pairs = read_pairs(database);
	gsize offset = 0;
	for (const char *token, *text; next_pair(pairs, &offset, &token, &text);)
		g_hash_table_insert(texts, g_strdup(token), g_strdup(text));
	return texts;
}

void tia_withheld_add(const TiaDatabase *database, GHashTable *fresh)
{
	if (!g_hash_table_size(fresh))
		return;
	g_autoptr(GString) pairs = g_string_new(NULL);
	GHashTableIter each;
	g_hash_table_iter_init(&each, fresh);
	for (gpointer token, text; g_hash_table_iter_next(&each, &token, &text);)
		append_pair(pairs, token, text);
	g_autoptr(GString) older = read_pairs(database);
	gsize offset = 0;
	for (const char *token, *text;
	     pairs->len < MAX_BYTES && next_pair(older, &offset, &token, &text);)
		if (!g_hash_table_contains(fresh, token))
			append_pair(pairs, token, text);
	g_autofree char *file = file_of(database);
	g_file_set_contents_full(file, pairs->str, (gssize)pairs->len,
				 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}
