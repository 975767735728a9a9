#ifndef TIA_SOURCE_LAYOUT_H
#define TIA_SOURCE_LAYOUT_H

#include "source/outline.h"

/*
 * Names the lines of a file so that the names outlive edits elsewhere in it. The file is cut into
 * blocks: the body of each function, each statement with a lambda or a comprehension, and the rest.
 * Within a block only lines of code count, so comments and the text of strings may come and go.
 */
typedef struct TiaLayout TiaLayout;

typedef struct {
	TiaDigest key; /* stays the same as long as the code is spread over lines in the same way */
	guint unit;    /* in the outline, or TIA_NO_UNIT for the rest of the file */
	GArray *lines; /* guint, rising; NULL if lines go by their numbers in exactly this content
			*/
} TiaBlock;

/* A step between two lines, as coverage.py has it: a negative one enters or leaves that code. */
typedef struct {
	int from;
	int to;
} TiaArc;

/* The same within a block: for each end, twice its index in `lines`, plus 1 if it is negative. */
typedef struct {
	guint32 from;
	guint32 to;
} TiaBlockArc;

/* Without an outline, the file is one block that any edit replaces. Borrows nothing. */
TiaLayout *tia_layout_new(const char *path, GBytes *content, const TiaOutline *outline);
void tia_layout_free(TiaLayout *layout);

/* NULL if the file has no such block. */
const TiaBlock *tia_layout_find(const TiaLayout *layout, TiaDigest key);
const TiaBlock *tia_layout_of_unit(const TiaLayout *layout, guint unit);

/* The innermost block that has both ends of an arc. There always is one. */
const TiaBlock *tia_layout_place(const TiaLayout *layout, TiaArc arc, TiaBlockArc *placed);
/* The reverse. Returns FALSE if the block has no such lines. */
gboolean tia_block_arc(const TiaBlock *block, TiaBlockArc placed, TiaArc *arc);

#endif
