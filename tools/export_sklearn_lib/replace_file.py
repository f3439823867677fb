"""Atomic replacement of a file."""

import contextlib
import errno
import os
import stat
import sys
import uuid
from pathlib import Path

MAX_SYMLINK_COUNT = 40


def find_descriptor(path: Path) -> int | None:
    """The open descriptor of this process that `path` refers to, as /dev/stdout does."""
    directories = {os.path.realpath(directory) for directory in ("/dev/fd", "/proc/self/fd")}
    for _ in range(MAX_SYMLINK_COUNT):
        if path.name.isdecimal() and os.path.realpath(path.parent) in directories:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def copy_ownership_and_mode(original: os.stat_result, descriptor: int) -> None:
    """Raises PermissionError if the owner cannot be kept, since a new owner could lock the old one out."""
    if os.name == "posix":
        created = os.fstat(descriptor)
        if (created.st_uid, created.st_gid) != (original.st_uid, original.st_gid):
            os.fchown(descriptor, original.st_uid, original.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(original.st_mode))


def sync_directory(directory: Path) -> None:
    # Some systems cannot open or sync a directory. The file has been replaced by then, so that is no error.
    with contextlib.suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace_regular_file(path: Path, content: bytes, original: os.stat_result | None) -> None:
    if original and not (original.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    temporary_path = path.with_name(f".regress-{uuid.uuid4().hex}.tmp")
    mode = 0o600 if original else 0o666
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if original:
                copy_ownership_and_mode(original, file.fileno())
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
    sync_directory(path.parent)


def replace_file(path: Path, content: bytes) -> None:
    """Leaves a regular file with either its old content or all of `content`. Symbolic links are followed."""
    if (descriptor := find_descriptor(path)) is not None:
        sys.stdout.flush()
        with open(descriptor, "wb", closefd=False) as file:
            file.write(content)
        return
    try:
        original = path.stat()
    except FileNotFoundError:
        original = None
    if original and not stat.S_ISREG(original.st_mode):  # A pipe or a device cannot be replaced by renaming.
        path.write_bytes(content)
    else:
        replace_regular_file(Path(os.path.realpath(path)), content, original)
