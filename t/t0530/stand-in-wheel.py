"""Writes a wheel whose git-tia starts the one on PATH. The real one takes minutes to build."""

import shlex
import shutil
import sys
import zipfile

program = shlex.quote(shutil.which("git-tia"))
files = {
    "git_tia-0.data/scripts/git-tia": f'#!/bin/sh\nexec {program} "$@"\n',
    "git_tia-0.dist-info/METADATA": "Metadata-Version: 2.1\nName: git-tia\nVersion: 0\n",
    "git_tia-0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "git_tia-0.dist-info/RECORD": "",
}
with zipfile.ZipFile(f"{sys.argv[1]}/git_tia-0-py3-none-any.whl", "w") as wheel:
    for name, text in files.items():
        entry = zipfile.ZipInfo(name)
        entry.external_attr = 0o100755 << 16
        wheel.writestr(entry, text)
