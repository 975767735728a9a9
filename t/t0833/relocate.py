"""Points the drift recording that is named at this interpreter, and changes nothing else in it."""

import hashlib
import json
import sys
from pathlib import Path

CHECKSUM_BYTES = 6

file = Path(sys.argv[1])
line, rest = file.read_bytes()[CHECKSUM_BYTES:].split(b"\n", 1)
index = json.loads(line)
index["python"] |= {"executable": sys.executable, "path": sys.path[1:]}
content = json.dumps(index).encode() + b"\n" + rest
file.write_bytes(hashlib.md5(content).digest()[:CHECKSUM_BYTES] + content)
