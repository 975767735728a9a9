/* What the libraries that are linked into the wheel's program would otherwise need of a system. */

#include <stdlib.h>
#include <unistd.h>

#define MAX_ENTROPY 256

#define STAND_IN(name, result)                                                                     \
	int name(void);                                                                            \
	int name(void)                                                                             \
	{                                                                                          \
		return result;                                                                     \
	}

/*
 * libgit2 would bring along libraries for SSH, TLS and Kerberos, and read all the system's
 * certificates at each start, though only git talks to remotes. These are its ways into them.
 */
STAND_IN(git_mbedtls_stream_global_init, 0)
STAND_IN(git_transport_ssh_global_init, 0)
STAND_IN(git_http_auth_negotiate, -1)
STAND_IN(git_mbedtls__set_cert_location, -1)
STAND_IN(git_mbedtls_stream_new, -1)
STAND_IN(git_mbedtls_stream_wrap, -1)
STAND_IN(git_smart_subtransport_ssh, -1)

/* Expat salts its hashes with this, which alone would rule out glibc 2.34 and 2.35. */
void random_bytes(char *buffer, size_t size) __asm__("arc4random_buf");
void random_bytes(char *buffer, size_t size)
{
	for (size_t done = 0; done < size; done += MAX_ENTROPY)
		if (getentropy(buffer + done,
			       size - done < MAX_ENTROPY ? size - done : MAX_ENTROPY) < 0)
			abort();
}
