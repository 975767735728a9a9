#include "git/git.h"

#include "base/error.h"

#include <gio/gio.h>
#include <string.h>

static GString *string_of(GBytes *bytes)
{
	gsize length;
	const char *data = g_bytes_get_data(bytes, &length);
	return g_string_new_len(data, (gssize)length);
}

GString *tia_git(const char *dir, const char *const *args, const GString *input, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add_many(builder, "git", "-C", dir, NULL);
	g_strv_builder_addv(builder, (const char **)args);
	g_auto(GStrv) argv = g_strv_builder_end(builder);

	/*
	 * With no descriptors to close, GLib can use posix_spawn(), which is cheaper than a fork.
	 */
	g_autoptr(GSubprocess) git = g_subprocess_newv(
		(const char *const *)argv,
		G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
			G_SUBPROCESS_FLAGS_STDERR_PIPE | G_SUBPROCESS_FLAGS_INHERIT_FDS,
		error);
	g_autoptr(GBytes) in = g_bytes_new_static(input ? input->str : "", input ? input->len : 0);
	g_autoptr(GBytes) out = NULL;
	g_autoptr(GBytes) err = NULL;
	if (!git || !g_subprocess_communicate(git, in, NULL, &out, &err, error))
		return NULL;
	if (g_subprocess_get_successful(git))
		return string_of(out);

	g_autoptr(GString) complaint = string_of(err);
	const char *text = g_strstrip(complaint->str);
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
