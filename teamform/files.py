"""Reading and writing users' files, with errors that name the file."""

import os
from collections.abc import Iterable
from pathlib import Path

from teamform.errors import InputError, TeamformError

StrPath = str | os.PathLike[str]
MEGABYTE = 2**20


def read_bytes(path: StrPath, limit: int = 64 * MEGABYTE) -> bytes:
    """The file's content, refused when it is longer than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // MEGABYTE} MB")
    return content


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace the file in one step, so that a kill or a full disk leaves the old one whole."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # A device or a pipe must be written to, not replaced.
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise TeamformError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".teamform-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any work is done, outputs that have no folder or would replace an input."""
    taken = {Path(path).resolve(): "an input" for path in inputs if path is not None}
    for path in (Path(path) for path in outputs if path is not None):
        target = path.resolve()
        if target in taken:
            raise InputError(f"will not write {path}: it is {taken[target]} of this command")
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        taken[target] = "another output"
