#ifndef TIA_RECORDER_MEMO_LANES_H
#define TIA_RECORDER_MEMO_LANES_H

/* The memos that this thread was last found to be computing; see memos.h. Needs no GIL. */

#include "recorder/busy.h"
#include "recorder/stack.h"

#define TIA_MAX_MEMOS 8

/* A call of a descriptor's __get__. Its end is not seen, so these are only ever compared. */
typedef struct {
	const TiaCall *call;
	const PyObject *code, *getter, *owner;
	TiaLanes lane;
} TiaMemo;

void tia_memos_set(const TiaMemo *memos, size_t count);
/* NULL if that call is none of them. */
const TiaMemo *tia_memo_of(const TiaCall *call);
/* The lanes of the memos that are still on the stack. */
TiaLanes tia_memo_lanes(void);

#endif
