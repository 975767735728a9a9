#ifndef TIA_DRIFT_RECORDING_H
#define TIA_DRIFT_RECORDING_H

#include "base/digest.h"
#include "base/json.h"
#include "drift/scope.h"
#include "inputs/project.h"

/* The arguments of one call. */
typedef struct {
	guint function; /* these three are indices into the recording's arrays */
	guint reach;
	guint test;
	guint offset; /* of the pickle, in the recording's data */
	guint size;   /* 0 asks the replayer for the function's signature */
	guint micros; /* of processor time, that a replay takes */
} TiaDriftInput;

/*
 * What the suite called, and what each of those calls ran when it was replayed. A place is
 * "path:label" for a function, and "path:" for the rest of a file. A reach is the set of places
 * that one call ran.
 */
typedef struct {
	json_t *index;	     /* holds all the JSON values below */
	json_t *python;	     /* executable, optimize, path, and modules: name -> path */
	json_t *functions;   /* each has path, module, label, accessor and through */
	json_t *tests;	     /* the id of the test that first made a call, or "" */
	json_t *places;	     /* strings */
	json_t *reaches;     /* arrays of indices of places; the first is what importing runs */
	json_t *kept;	     /* pairs of places: the first keeps what the second has worked out */
	json_t *sources;     /* path -> its digest in the tree, then its offset and size in data */
	GArray *inputs;	     /* TiaDriftInput: function by function, the smallest first */
	GByteArray *data;    /* pickles and sources */
	GPtrArray *packages; /* holds those of the scope */
	TiaDriftScope scope;
} TiaDriftRecording;

/* An empty one. */
TiaDriftRecording *tia_drift_recording_new(const TiaDriftScope *scope);
void tia_drift_recording_free(TiaDriftRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftRecording, tia_drift_recording_free)

/* A repository has one, under its git directory. Saving replaces it whole, or not at all. */
TiaDriftRecording *tia_drift_recording_load(const TiaProject *project, GError **error);
gboolean tia_drift_recording_save(const TiaDriftRecording *recording, const TiaProject *project,
				  GError **error);

static inline TiaDriftInput *tia_drift_input(const GArray *inputs, guint index)
{
	return &g_array_index(inputs, TiaDriftInput, index);
}

/* A member of a JSON object, or "" if that is no string. */
const char *tia_drift_text(const json_t *object, const char *key);
/* An item of a JSON array, or 0 if that is no integer. */
guint tia_drift_number(const json_t *array, gsize index);

char *tia_drift_place(const char *path, const char *label);
char *tia_drift_place_of(const TiaDriftRecording *recording, guint function);

/* The name that a file was imported by, or NULL. */
const char *tia_drift_module_of(const TiaDriftRecording *recording, const char *path);

/* A file as it was at the time of recording, and its digest in the tree. NULL if none was kept. */
GBytes *tia_drift_source(const TiaDriftRecording *recording, const char *path, TiaDigest *digest);

#endif
