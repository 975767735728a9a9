#include "select/cause.h"

const TiaCause *tia_cause_origin(const TiaCause *cause)
{
	while (cause->from)
		cause = cause->from;
	return cause;
}

char *tia_cause_summary(const TiaCause *cause)
{
	cause = tia_cause_origin(cause);
	return cause->path ? g_strconcat(cause->path, ": ", cause->text, NULL)
			   : g_strdup(cause->text);
}

TiaCauses *tia_causes_new(void)
{
	TiaCauses *causes = g_new(TiaCauses, 1);
	*causes = (TiaCauses){g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1 << 16)};
	return causes;
}

void tia_causes_free(TiaCauses *causes)
{
	g_ptr_array_unref(causes->all);
	g_string_chunk_free(causes->strings);
	g_free(causes);
}

const char *tia_causes_keep(TiaCauses *causes, const char *text)
{
	return text ? g_string_chunk_insert_const(causes->strings, text) : NULL;
}

TiaCause *tia_cause_new(TiaCauses *causes, const TiaCause *from, const char *path, guint line,
			const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	TiaCause *cause = g_new(TiaCause, 1);
	*cause = (TiaCause){.from = from,
			    .path = tia_causes_keep(causes, path),
			    .line = line,
			    .text = tia_causes_keep(causes, text)};
	g_ptr_array_add(causes->all, cause);
	return cause;
}
