#include "inputs/config-sections.h"

#include "base/path.h"

#include <string.h>

static gboolean is_header(const char *line)
{
	return *line == '[' &&
	       g_regex_match_simple("^\\[+[\\w.:\"' -]+\\]+\\s*([#;].*)?$", line, 0, 0);
}

TiaDigest tia_observe_config(TiaFiles *files, const char *path)
{
	g_autoptr(GBytes) content = tia_files_read(files, path);
	if (!content)
		return TIA_DIGEST_ABSENT;
	g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(content, NULL),
						   (gssize)g_bytes_get_size(content));
	g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);

	/* pytest takes a file of its own name even when that is empty. */
	gboolean is_own = strstr(tia_path_name(path), "pytest") != NULL;
	TiaDigest digest = is_own ? tia_digest_string("") : TIA_DIGEST_ABSENT;
	gboolean counts = TRUE;
	for (char **line = lines; *line; line++) {
		const char *start = g_strchomp(*line) + strspn(*line, " \t");
		gboolean is_pytests = is_header(start) && (strstr(start, "pytest") ||
							   g_str_has_prefix(start, "[tool]"));
		/* An indented line in brackets may be part of a value. */
		if (is_pytests || is_header(*line))
			counts = is_pytests;
		if ((counts || is_own) && *start && *start != '#')
			digest = tia_digest_mix(digest, tia_digest_string(*line));
	}
	return digest;
}
