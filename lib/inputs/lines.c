#include "inputs/lines.h"

#include "map/fact.h"

#include <string.h>

/*
 * The line's own text, and the indentation of all before it. That changes with any shift, even
 * among equal lines, and stays with most edits that shift nothing.
 */
TiaDigest tia_observe_line(TiaFiles *files, const char *key)
{
	const char *number;
	g_autofree char *path = tia_touched_path(key, &number);
	g_autoptr(GBytes) content =
		path && tia_tree_find(files->tree, path) ? tia_files_read(files, path) : NULL;
	if (!content)
		return TIA_DIGEST_ABSENT;
	g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(content, NULL),
						   (gssize)g_bytes_get_size(content));
	g_autoptr(GString) layout = g_string_new(NULL);
	const char *line = text->str;
	for (guint64 left = g_ascii_strtoull(number, NULL, 10); left > 1 && *line; left--) {
		gsize indent = strspn(line, " \t");
		gboolean is_code = !strchr("#\r\n", line[indent]);
		g_string_append_printf(layout, "%zu ", is_code ? indent + 1 : 0);
		line += strcspn(line, "\r\n");
		line += g_str_has_prefix(line, "\r\n") ? 2 : *line != '\0';
	}
	g_string_append_len(layout, line, (gssize)strcspn(line, "\r\n"));
	return tia_digest_string(layout->str);
}
