"""What a team has handed in, as files. Nothing of it is ever run here, or written to a disk."""

import hashlib
import io
import stat
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from bots.protocol.hosting import MAX_FILES, MAX_SOURCE_BYTES, MAX_UNPACKED_BYTES
from bots.protocol.languages import LANGUAGES
from oracle_server.base.errors import Fault, Refusal

_MAX_PATH_BYTES = 200
_MAX_DEPTH = 10
_ADDED_BY_A_MAC = ("__MACOSX", ".DS_Store")
_MAIN_FILES = [language.main_file for language in LANGUAGES.values()]


class Source(NamedTuple):
    language: str
    files: Mapping[str, bytes]
    """By their paths, and as they were saved: a compiler reads them as on the team's machine."""

    @property
    def likeness(self) -> str:
        """The same for sources that differ only in packing, file names or white space."""
        squeezed = sorted(b"".join(content.split()) for content in self.files.values())
        return hashlib.sha256(b"\0".join(squeezed)).hexdigest()


def unpack(file_name: str, content: bytes) -> Source:
    """Raises a `Refusal` that says what is wrong with it."""
    if len(content) > MAX_SOURCE_BYTES:
        words = "A source may have at most {most:,} bytes, and has {size:,}."
        fault = Fault("source", words, most=MAX_SOURCE_BYTES, size=len(content))
        raise Refusal(413, "source_too_large", fault)
    ending = PurePosixPath(file_name).suffix.lower()
    if ending == ".zip":
        files = _without_top_folder(_files_in(content))
    else:
        files = {each.main_file: content for each in LANGUAGES.values() if each.ending == ending}
        if not files:
            endings = ", ".join(language.ending for language in LANGUAGES.values())
            raise _invalid(f"The file's name should end in {endings} or .zip.")
    language = _language_of(files)
    if not files[LANGUAGES[language].main_file].strip():
        raise _invalid("The source is empty.")
    return Source(language, files)


def _language_of(files: Mapping[str, bytes]) -> str:
    match [name for name, language in LANGUAGES.items() if language.main_file in files]:
        case [name]:
            return name
        case []:
            deeper = [name for name in files if name.rpartition("/")[2] in _MAIN_FILES]
            advice = f"Move {deeper[0]} there" if deeper else f"Add one of {', '.join(_MAIN_FILES)}"
            raise _invalid(f"The source has no main file at its top. {advice}.")
        case names:
            found = " and ".join(LANGUAGES[name].main_file for name in names)
            raise _invalid(f"The source has {found}. Keep only one main file in it.")


def _files_in(packed: bytes) -> dict[str, bytes]:
    try:
        with ZipFile(io.BytesIO(packed)) as archive:
            listed = [(path, each) for each in archive.infolist() if (path := _path_of(each))]
            _check_as_a_whole(listed)
            # Read by its size, or one that lies about it would be unpacked whole.
            return {str(path): archive.open(each).read(each.file_size + 1) for path, each in listed}
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
        raise _invalid("The zip is broken, or is no zip.") from None


def _path_of(member: ZipInfo) -> PurePosixPath | None:
    """None if it is no file of the team's."""
    name = member.filename.replace("\\", "/")  # as Windows PowerShell writes them
    path, shown = PurePosixPath(name), repr(name[:60])
    if PureWindowsPath(name).anchor or ".." in path.parts:
        raise _invalid(f"The zip has a path that leads out of it: {shown}.")
    if name.endswith("/") or not path.parts or any(part in _ADDED_BY_A_MAC for part in path.parts):
        return None
    if (
        len(name.encode()) > _MAX_PATH_BYTES
        or len(path.parts) > _MAX_DEPTH
        or not name.isprintable()
    ):
        raise _invalid(f"The zip has a path that is too long, too deep or unprintable: {shown}.")
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise _invalid(f"The zip has a link, or something else that is no plain file: {shown}.")
    if member.flag_bits & 1:
        raise _invalid("The zip has a password. Pack it without one.")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise _invalid("The zip is packed by an unusual method. Pack it with Deflate.")
    return path


def _check_as_a_whole(listed: list[tuple[PurePosixPath, ZipInfo]]) -> None:
    if len(listed) > MAX_FILES:
        raise _invalid(f"The zip may have at most {MAX_FILES} files, and has {len(listed):,}.")
    if sum(member.file_size for _, member in listed) > MAX_UNPACKED_BYTES:
        raise _invalid(f"The zip unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.")
    taken = {folder for path, _ in listed for folder in path.parents}
    for path, _ in listed:
        if path in taken:
            raise _invalid(f"The zip has {str(path)!r} twice.")
        taken.add(path)


def _without_top_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    """Zipping a folder puts everything inside that folder."""
    while len(tops := {"".join(name.partition("/")[:2]) for name in files}) == 1:
        if not (top := tops.pop()).endswith("/"):
            break
        files = {name.removeprefix(top): content for name, content in files.items()}
    return files


def _invalid(message: str) -> Refusal:
    return Refusal(400, "invalid_source", Fault("source", "{reason}", reason=message))
