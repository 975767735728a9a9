#ifndef TIA_RUN_READ_SLOTS_H
#define TIA_RUN_READ_SLOTS_H

/* Turns what lib/recorder/slots.c writes into the slots that a map keeps. */

#include "inputs/snapshot.h"
#include "map/slots.h"

/* NULL if the answer is NULL or malformed. */
TiaSlots *tia_read_slots(TiaSnapshot *snapshot, GBytes *answer, guint32 seed);

/* Flags as volatile the slots that differ in another sample of the same code. */
void tia_slots_flag_differing(TiaSlots *slots, const TiaSlots *sample);
/* Flags as volatile those that were so before. */
void tia_slots_flag_again(TiaSlots *slots, const TiaSlots *before);
/* Flags as unconfirmed those that differ from before. */
void tia_slots_flag_unconfirmed(TiaSlots *slots, const TiaSlots *before);

/* Folds the slots of each library's owner into one, since no source shows who reads which. */
void tia_slots_fold_libraries(TiaSlots *slots);

#endif
