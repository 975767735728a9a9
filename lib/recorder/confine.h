#ifndef TIA_RECORDER_CONFINE_H
#define TIA_RECORDER_CONFINE_H

#include <stdbool.h>

/*
 * Has the kernel keep this thread, and all that it starts, from changing a file other than by
 * appending to it, from the network and from other processes. Returns whether that could be done.
 */
bool tia_confine(void);

#endif
