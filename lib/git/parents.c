#include "git/parents.h"

#include "base/strings.h"
#include "git/git.h"

#include <string.h>

#define PARENT "parent "

GStrv tia_commit_parents(const TiaRepo *repo, const char *commit)
{
	/* git log and rev-parse show none where a shallow clone ends. */
	g_autofree char *text =
		tia_git_text(repo->root, TIA_STRV("cat-file", "commit", commit), NULL);
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
	g_autoptr(GStrvBuilder) parents = g_strv_builder_new();
	for (char **line = lines; *line && **line; line++)
		if (g_str_has_prefix(*line, PARENT))
			g_strv_builder_add(parents, *line + strlen(PARENT));
	return g_strv_builder_end(parents);
}
