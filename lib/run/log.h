#ifndef TIA_RUN_LOG_H
#define TIA_RUN_LOG_H

#include "base/json.h"

/* A dependency as the recorder names it. */
typedef struct {
	const char *kind;
	const char *key;
	guint line;
	json_t *members; /* for a shared fixture, the numbers of its own dependencies; else NULL */
} TiaSighting;

/* What one process has written: lines of JSON, each an array that starts with its type. */
typedef struct {
	char *path;
	gboolean is_child;
	gboolean is_worker;
	gboolean is_complete;  /* pytest reached its end */
	GHashTable *sightings; /* number -> TiaSighting */
	json_t *notes;	       /* every record but the dependencies and those that list them */
	GStringChunk *strings;
} TiaLog;

/* File name -> TiaLog, for all logs in a directory. Malformed lines are passed over. */
GHashTable *tia_logs_read(const char *dir);

typedef void (*TiaRecordFunc)(const char *type, const json_t *record, gpointer data);

/* Streams the records that list dependencies, which can be too many to hold. */
void tia_log_each_listing(const TiaLog *log, TiaRecordFunc func, gpointer data);
void tia_log_each_note(const TiaLog *log, TiaRecordFunc func, gpointer data);
/* Streams a file of other records. */
void tia_log_file_each(const char *path, TiaRecordFunc func, gpointer data);

/* The log that a child wrote, or NULL if that is not what the sighting stands for. */
TiaLog *tia_log_of_child(GHashTable *logs, const TiaSighting *sighting);

static inline const char *tia_record_text(const json_t *record, gsize index)
{
	return tia_json_text(json_array_get(record, index));
}

static inline guint tia_record_number(const json_t *record, gsize index)
{
	return (guint)CLAMP(json_integer_value(json_array_get(record, index)), 0, G_MAXUINT);
}

#endif
