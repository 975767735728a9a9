"""Prints a note with a true checksum. Its body is the expression in argv, of the real one's."""

import subprocess
import sys
import zlib

note = subprocess.check_output(["git", "cat-file", "blob", "genuine"])
genuine = note.partition(b"\n")[2]
body = eval(sys.argv[1], {"body": genuine})
assert body != genuine
sys.stdout.buffer.write(b"git-tia-map 1 %d %08x -\n%s" % (len(body), zlib.crc32(body), body))
