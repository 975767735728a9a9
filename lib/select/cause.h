#ifndef TIA_SELECT_CAUSE_H
#define TIA_SELECT_CAUSE_H

#include <glib.h>

/* One link of a chain of reasons. The first link is a change; each later one follows from it. */
typedef struct TiaCause TiaCause;
struct TiaCause {
	const TiaCause *from; /* NULL in the first link */
	const char *path;     /* NULL if no file is to blame */
	guint line;	      /* 0 if none is */
	const char *text;
	gboolean is_private; /* its text names something that the commit does not show */
	const char
		*slot; /* the global or member that its text names, which code may have computed */
	const char *owner; /* of that slot, if a survey has it otherwise; see map/slots.h */
};

/* The first link of a chain. */
const TiaCause *tia_cause_origin(const TiaCause *cause);
/* The first link as "path: text". */
char *tia_cause_summary(const TiaCause *cause);
/* Stands for a cause that must not be published. */
#define TIA_PRIVATE_CAUSE "an input that the commit does not hold changed"

/* Owns causes and their text. */
typedef struct {
	GPtrArray *all; /* TiaCause, each after the one that it follows from */
	GStringChunk *strings;
} TiaCauses;

TiaCauses *tia_causes_new(void);
void tia_causes_free(TiaCauses *causes);

/* A copy of `text` that lives as long as the causes. */
const char *tia_causes_keep(TiaCauses *causes, const char *text);
TiaCause *tia_cause_new(TiaCauses *causes, const TiaCause *from, const char *path, guint line,
			const char *format, ...) G_GNUC_PRINTF(5, 6);

#endif
