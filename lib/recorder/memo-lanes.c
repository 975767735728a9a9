#include "recorder/memo-lanes.h"

#include <string.h>

static _Thread_local struct {
	TiaMemo items[TIA_MAX_MEMOS];
	size_t count;
	uint32_t era;
} begun __attribute__((tls_model("initial-exec")));

void tia_memos_set(const TiaMemo *memos, size_t count)
{
	memcpy(begun.items, memos, count * sizeof *memos);
	begun.count = count;
	begun.era = tia_busy.era;
}

const TiaMemo *tia_memo_of(const TiaCall *call)
{
	for (size_t i = 0; begun.era == tia_busy.era && i < begun.count; i++)
		if (begun.items[i].call == call && begun.items[i].code == tia_call_code(call))
			return &begun.items[i];
	return NULL;
}

TiaLanes tia_memo_lanes(void)
{
	TiaLanes lanes = 0;
	for (const TiaCall *call = begun.count ? tia_stack_top() : NULL; call;
	     call = tia_call_outer(call)) {
		const TiaMemo *memo = tia_memo_of(call);
		lanes |= memo ? memo->lane : 0;
	}
	return lanes;
}
