/* What the recorder wrote. A form feed starts a log, whose name follows on that line. */

#include "fuzz.h"

#include "base/json.h"
#include "base/path.h"
#include "base/strings.h"
#include "run/read-logs.h"
#include "run/recording.h"

#include <stdio.h>
#include <string.h>

/* A log may name any file that a test has read. The fuzzer is to touch only its own project. */
static gboolean leaves_project(const char *log)
{
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
	gboolean leaves = FALSE;
	for (char **line = lines; *line && !leaves; line++) {
		/* Only an escape can hide a character. */
		g_autoptr(json_t) record =
			strchr(*line, '\\') ? json_loads(*line, JSON_ALLOW_NUL, NULL) : NULL;
		g_autofree char *plain = record ? json_dumps(record, 0) : g_strdup(*line);
		leaves = strstr(plain, "\"/") || strstr(plain, "..");
	}
	return leaves;
}

void fuzz_log(GBytes *input)
{
	gsize size = g_bytes_get_size(input);
	g_autofree char *text = g_strndup(size ? g_bytes_get_data(input, NULL) : "", size);
	g_auto(GStrv) logs = g_strsplit(text, "\f", 5);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	for (char **log = logs; *log; log++) {
		int length = (int)strspn(*log, G_CSET_a_2_z G_CSET_DIGITS "-");
		if (!length || length > 30 || leaves_project(*log + length))
			continue;
		char *path = g_strdup_printf("%s/%.*s", fuzz_scratch(), length, *log);
		const char *content = *log + length + ((*log)[length] == '\n');
		fuzz_write(path, content, strlen(content));
		g_ptr_array_add(paths, path);
	}
	TiaSnapshot *snapshot = fuzz_snapshot();
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	g_autoptr(TiaRecording) recording =
		tia_recording_read(snapshot, fuzz_scratch(), options, TIA_STRV(NULL));
	fuzz_use_map(recording->map);
	for (guint i = 0; i < paths->len; i++)
		(void)remove(paths->pdata[i]);
}
