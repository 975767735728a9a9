#include "run/reading.h"

#include "inputs/written.h"

TiaDep tia_read_fact(TiaReading *reading, TiaFactKind kind, const char *key)
{
	TiaDigest value = tia_snapshot_observe(reading->snapshot, kind, key);
	if (tia_writing_changes(reading->snapshot, kind, key) &&
	    tia_was_disturbed(reading->snapshot, key, value))
		value = TIA_DIGEST_UNKNOWN;
	return tia_map_add_fact(reading->map, kind, key, value);
}
