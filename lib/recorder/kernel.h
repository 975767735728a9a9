#ifndef TIA_RECORDER_KERNEL_H
#define TIA_RECORDER_KERNEL_H

/* What a filter of system calls has to know, on x86-64 and arm64. */

#include <linux/audit.h>

#ifdef __x86_64__
#define TIA_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define TIA_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* The last of Linux 6.1. Libraries do without later ones, some of which change metadata. */
#define TIA_LAST_KNOWN_CALL 450

#endif
