#include "git/git.h"

#include "base/error.h"
#include "base/process.h"

#include <string.h>

GString *tia_git(const char *dir, const char *const *args, const GString *input, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add_many(builder, "git", "-C", dir, NULL);
	g_strv_builder_addv(builder, (const char **)args);
	g_auto(GStrv) argv = g_strv_builder_end(builder);

	g_auto(TiaOutput) output = {0};
	if (!tia_process_run((const char *const *)argv, input, &output, error))
		return NULL;
	if (output.has_succeeded)
		return g_steal_pointer(&output.out);

	const char *text = g_strstrip(output.err->str);
	if (g_str_has_prefix(text, "fatal: "))
		text += strlen("fatal: ");
	if (*text)
		tia_fail(error, "%s", text);
	else
		tia_fail(error, "git %s failed", args[0]);
	return NULL;
}

char *tia_git_text(const char *dir, const char *const *args, GError **error)
{
	GString *out = tia_git(dir, args, NULL, error);
	if (!out)
		return NULL;
	if (out->len && out->str[out->len - 1] == '\n')
		g_string_truncate(out, out->len - 1);
	return g_string_free(out, FALSE);
}

char *tia_next_record(const GString *records, gsize *offset)
{
	if (*offset >= records->len)
		return NULL;
	char *record = records->str + *offset;
	*offset += strlen(record) + 1;
	return record;
}
