#ifndef TIA_SELECT_CHANGE_H
#define TIA_SELECT_CHANGE_H

typedef enum {
	TIA_CHANGE_ADDED,
	TIA_CHANGE_MODIFIED,
	TIA_CHANGE_REMOVED,
} TiaChangeKind;

/* A file that differs. */
typedef struct {
	const char *path;
	TiaChangeKind kind;
} TiaChange;

#endif
