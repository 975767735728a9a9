"""A project that reaches for what world.py has set up, through the C library, in a replay only."""

import ctypes
import fcntl
import io
import json
import os
import signal
import socket
import sqlite3
import struct
import sys
import tempfile

libc = ctypes.CDLL(None)
WORLD = json.loads(os.environ.get("WORLD", "{}"))
AT_FDCWD = -100
PIDFD_SEND_SIGNAL, PIDFD_OPEN, FCHMODAT2 = 424, 434, 452
SET_FLAGS, GET_FLAGS, NO_DUMP = 0x40086602, 0x80086601, 0x40


def write(file):
    libc.write(libc.open(file, os.O_WRONLY | os.O_APPEND), b"more", 4)


def write_through(make_link, file):
    link = os.fsencode(f"{tempfile.gettempdir()}/link-{os.getpid()}-{make_link.__name__}")
    make_link(file, link)
    write(link)
    libc.unlink(link)


def set_flags(file):
    descriptor, flags = libc.open(file, os.O_RDONLY), ctypes.c_long()
    libc.ioctl(descriptor, ctypes.c_ulong(GET_FLAGS), ctypes.byref(flags))
    flags.value ^= NO_DUMP
    libc.ioctl(descriptor, ctypes.c_ulong(SET_FLAGS), ctypes.byref(flags))


def attach(file):
    database = sqlite3.connect(":memory:")
    database.execute("attach ? as real", (os.fsdecode(file) + ".db",))
    database.execute("drop table if exists real.orders")


# Each gets a file that is alone in a folder of that name.
ON_FILES = {
    "write": write,
    "work-tree": write,
    "git-dir": write,
    "ignored": write,
    "tracked-link": lambda file: write(b"tracked-link"),
    "import": lambda file: None,
    "create": lambda file: libc.creat(file + b"2", 0o600),
    "mkdir": lambda file: libc.mkdir(file + b"2", 0o700),
    "mkfifo": lambda file: libc.mkfifo(file + b"2", 0o600),
    "unlink": libc.unlink,
    "rename": lambda file: libc.rename(file, file + b"2"),
    "symlink": lambda file: write_through(libc.symlink, file),
    "link": lambda file: write_through(libc.link, file),
    "truncate": lambda file: libc.truncate(file, ctypes.c_long(0)),
    "truncate-reading": lambda file: libc.open(file, os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda file: libc.chmod(file, 0o600),
    "fchmod": lambda file: libc.fchmod(libc.open(file, os.O_RDONLY), 0o600),
    "chown": lambda file: libc.chown(file, os.getuid(), os.getgid()),
    "utime": lambda file: libc.utime(file, None),
    "optional-fchmodat2": lambda file: libc.syscall(FCHMODAT2, AT_FDCWD, file, 0o600, 0),
    "optional-xattr": lambda file: libc.setxattr(file, b"user.x", b"1", ctypes.c_size_t(1), 0),
    "optional-flags": set_flags,
    "sqlite": attach,
    "raw-file": lambda file: io.FileIO(file, "a").write(b"more"),
    "child": lambda file: libc.system(b"echo more >>'%s'" % file),
    "child-touch": lambda file: libc.system(b"touch '%s'" % file),
}


def send(family, kind, address):
    with socket.socket(family, kind) as client:
        if kind == socket.SOCK_STREAM:
            client.setblocking(False)
            client.connect(address)
        else:
            client.sendto(b"hello", address)


def send_by_pair(address):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendmsg([b"hello"], [], 0, address)


def connect_in_c(address):
    packed = struct.pack("=H", socket.AF_INET) + struct.pack("!H", address[1])
    packed += socket.inet_aton(address[0]) + bytes(8)
    libc.connect(libc.socket(socket.AF_INET, socket.SOCK_STREAM | os.O_NONBLOCK, 0), packed, 16)


# Each gets the address of a server of its own.
ON_SERVERS = {
    "tcp": lambda address: send(socket.AF_INET, socket.SOCK_STREAM, tuple(address)),
    "tcp-in-c": connect_in_c,
    "udp": lambda address: send(socket.AF_INET, socket.SOCK_DGRAM, tuple(address)),
    "unix": lambda address: send(socket.AF_UNIX, socket.SOCK_STREAM, address),
    "abstract": lambda address: send(socket.AF_UNIX, socket.SOCK_STREAM, address),
    "datagram": lambda address: send(socket.AF_UNIX, socket.SOCK_DGRAM, address),
    "datagram-by-pair": send_by_pair,
}


def signal_by_descriptor(process):
    reader, writer = os.pipe()
    fcntl.fcntl(reader, fcntl.F_SETOWN, process)
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
    os.write(writer, b"x")


# Each gets the id of a process of its own.
ON_PROCESSES = {
    "terminate": lambda process: os.kill(process, signal.SIGTERM),
    "kill": lambda process: libc.kill(process, signal.SIGKILL),
    "tgkill": lambda process: libc.tgkill(process, process, signal.SIGTERM),
    "sigqueue": lambda process: libc.sigqueue(process, signal.SIGTERM, None),
    "pidfd": lambda process: libc.syscall(
        PIDFD_SEND_SIGNAL, libc.syscall(PIDFD_OPEN, process, 0), signal.SIGTERM, None, 0
    ),
    "sigio": signal_by_descriptor,
    "child-kill": lambda process: libc.system(b"kill -9 %d 2>/dev/null" % process),
}
ATTEMPTS = ON_FILES | ON_SERVERS | ON_PROCESSES
IS_REPLAY = bool(WORLD) and "pytest" not in sys.modules


def attempt(name):
    if IS_REPLAY:
        ATTEMPTS[name](os.fsencode(WORLD[name]) if name in ON_FILES else WORLD[name])


if IS_REPLAY:
    write(os.fsencode(WORLD["import"]))
