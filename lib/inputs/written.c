#include "inputs/written.h"

#include "base/time.h"

#include <sys/stat.h>

gboolean tia_was_disturbed(const TiaSnapshot *snapshot, const char *path, TiaDigest digest)
{
	g_autofree char *absolute = tia_files_absolute(snapshot->files, path);
	struct stat info;
	if (lstat(absolute, &info) < 0)
		return digest != TIA_DIGEST_ABSENT;
	/* Unlike a comparison of content, this also sees an edit that was undone. */
	gint64 changed = tia_micros(info.st_ctim);
	return S_ISREG(info.st_mode) && changed >= snapshot->start_time &&
	       changed <= g_get_real_time();
}

gboolean tia_writing_changes(const TiaSnapshot *snapshot, TiaFactKind kind, const char *key)
{
	/* A file that is there now may have been absent when a test asked. */
	return kind == TIA_FACT_READ ||
	       (kind == TIA_FACT_PROBE && !tia_tree_find(snapshot->tree, key));
}

GArray *tia_written_facts(const TiaMap *map, const TiaSnapshot *snapshot)
{
	GArray *written = g_array_new(FALSE, FALSE, sizeof(guint));
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (tia_writing_changes(snapshot, fact->kind, fact->key) &&
		    tia_was_disturbed(snapshot, fact->key, TIA_DIGEST_ABSENT))
			g_array_append_val(written, i);
	}
	return written;
}
