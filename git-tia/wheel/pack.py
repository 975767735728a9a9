"""Makes a wheel of the build in the current directory, and prints its name."""

from __future__ import annotations

import argparse
import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

_SOURCES = Path(__file__).resolve().parents[2]
# A copyright file of Debian's refers to these, and does not quote them.
_COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")
_METADATA = """\
Metadata-Version: 2.1
Name: git-tia
Version: {version}
Summary: Test impact analysis for pytest, as a git subcommand
Requires-Python: >=3.10
Classifier: Framework :: Pytest
Description-Content-Type: text/plain

{readme}"""
_WHEEL = "Wheel-Version: 1.0\nGenerator: git-tia\nRoot-Is-Purelib: false\nTag: {tag}\n"
_ENTRY_POINTS = "[pytest11]\npytest_tia = pytest_tia\n"


def _output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def _stage(prefix: Path, program: str) -> None:
    """The program finds its data beside itself, so the configured prefix does not matter."""
    folders = {"bindir": "bin", "libdir": "lib", "datadir": "share", "mandir": "share/man"}
    folders["docdir"] = "share/doc/git-tia"
    settings = (f"{name}=/{folder}" for name, folder in folders.items())
    _output(os.environ.get("MAKE", "make"), "-s", "install", f"DESTDIR={prefix}", *settings)
    (prefix / "bin/git-tia").write_bytes(Path(program).read_bytes())
    _output("strip", "-x", prefix / "bin/git-tia", *prefix.glob("lib/*/*.so"))


def _platform(prefix: Path, is_portable: bool) -> str:
    platform = re.sub("[-.]", "_", sysconfig.get_platform())
    if not is_portable:
        return platform
    headers = _output("objdump", "-p", prefix / "bin/git-tia", *prefix.glob("lib/*/*.so"))
    for library in re.findall(r"NEEDED +(\S+)", headers):
        if not library.startswith(("libc.so", "libm.so", "ld-linux")):
            raise SystemExit(f"fatal: the wheel would need {library}")
    minor = max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers)))
    return platform.replace("linux", f"manylinux_2_{minor}")


def _licences(link_map: str) -> str:
    """Those of the libraries that are linked in."""
    archives = re.findall(r"^(/\S+\.a)\(", Path(link_map).read_text(), re.MULTILINE)
    owners = _output("dpkg", "-S", *set(map(os.path.realpath, archives))).splitlines()
    files = {f"/usr/share/doc/{line.partition(':')[0]}/copyright" for line in owners}
    texts = {file: Path(file).read_text("utf-8") for file in sorted(files)}
    for file in sorted(set(_COMMON_LICENCE.findall("\n".join(texts.values())))):
        texts[file] = Path(file).read_text("utf-8")
    return "".join(f"==> {file} <==\n\n{text}\n" for file, text in texts.items())


def _installed(prefix: Path, data: str) -> Iterator[tuple[str, bytes]]:
    for file in sorted(prefix.rglob("*")):
        path = file.relative_to(prefix)
        place = f"scripts/{path.name}" if path.parts[0] == "bin" else f"data/{path}"
        if file.is_file():
            yield f"{data}/{place}", file.read_bytes()


def _write(path: Path, members: dict[str, bytes], record: str) -> None:
    """The members have no time, so that one build gives one wheel."""
    lines = []
    for name, content in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        lines.append(f"{name},sha256={digest.decode()},{len(content)}\n")
    members[record] = "".join([*lines, f"{record},,\n"]).encode()
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if "/scripts/" in name else 0o100644) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--link-map", help="of a program that is to need only the C library")
    given = parser.parse_args()
    name = f"git_tia-{given.version}"
    with tempfile.TemporaryDirectory() as scratch:
        _stage(Path(scratch), given.program)
        tag = f"py3-none-{_platform(Path(scratch), bool(given.link_map))}"
        members = dict(_installed(Path(scratch), f"{name}.data"))
    members["pytest_tia.py"] = (_SOURCES / "lib/python/pytest_tia.py").read_bytes()
    readme = (_SOURCES / "README").read_text("utf-8")
    about = {
        "METADATA": _METADATA.format(version=given.version, readme=readme),
        "WHEEL": _WHEEL.format(tag=tag),
        "entry_points.txt": _ENTRY_POINTS,
    }
    if given.link_map:
        about["licenses/LIBRARIES"] = _licences(given.link_map)
    members |= {f"{name}.dist-info/{file}": text.encode() for file, text in about.items()}
    path = given.folder / f"{name}-{tag}.whl"
    _write(path, members, f"{name}.dist-info/RECORD")
    print(path)


if __name__ == "__main__":
    main()
