"""What a team has handed in, as files. Nothing of it is ever run here, or written to a disk."""

import io
import stat
import zlib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from bots.protocol.hosting import LEFT_OUT, MAX_FILES, MAX_SOURCE_BYTES, MAX_UNPACKED_BYTES
from bots.protocol.languages import ENDINGS, LANGUAGES, Source, has_main_function
from oracle_server.base.errors import Fault, Refusal

_MAX_PATH_BYTES = 200
_MAX_DEPTH = 10
_MAIN_NAMES = ("bot", "main", "__main__")
_NEED_NO_MAIN_FUNCTION = ("python", "javascript")
_CANDIDATES_NAMED = 8


def unpack(file_name: str, content: bytes, main: str | None = None) -> Source:
    """`main` is for a zip. Raises a `Refusal` that says what is wrong."""
    if len(content) > MAX_SOURCE_BYTES:
        raise too_large()
    ending = PurePosixPath(file_name).suffix.lower()
    if ending == ".zip":
        files = _without_top_folder(_files_in(content))
        source = Source(files, _main_among(files, main))
    elif ending in ENDINGS:  # under its own name it could hide a library, like random.py
        name = PurePosixPath(LANGUAGES[ENDINGS[ending]].starter_file).stem + ending
        source = Source({name: content}, name)
    else:
        raise _invalid(f"The file's name should end in {', '.join(ENDINGS)} or .zip.")
    if not source.files[source.main].strip():
        raise _invalid("The source is empty.")
    return source


def too_large() -> Refusal:
    words = (
        "A source may have at most {most:,} bytes, which is {kib} KiB. In a zip, leave out .git "
        "and whatever was built."
    )
    fault = Fault("source", words, most=MAX_SOURCE_BYTES, kib=MAX_SOURCE_BYTES // 1024)
    return Refusal(413, "source_too_large", fault)


def _main_among(files: Mapping[str, bytes], wanted: str | None) -> str:
    """The one called bot or main that is nearest the top, or else the only one that can start."""
    sources = sorted(PurePosixPath(name) for name in files if PurePosixPath(name).suffix in ENDINGS)
    sources = [path for path in sources if "node_modules" not in path.parts]
    if not sources:
        raise _invalid(f"The zip has no file whose name ends in {', '.join(ENDINGS)}.")
    candidates = [
        path
        for path in sources
        if ENDINGS[path.suffix] in _NEED_NO_MAIN_FUNCTION or has_main_function(files[str(path)])
    ] or sources
    if wanted:
        found = _paths_like(PurePosixPath(wanted.replace("\\", "/")), sources)
    else:
        ranks = {
            path: (len(path.parts), _MAIN_NAMES.index(path.stem.lower()))
            for path in candidates
            if path.stem.lower() in _MAIN_NAMES
        }
        found = [path for path in ranks if ranks[path] == min(ranks.values())] or candidates
    if len(found) == 1:
        return str(found[0])
    names = ", ".join(map(str, (found or candidates)[:_CANDIDATES_NAMED]))
    cause = "Several files could be the main one" if found else "The zip has no such source file"
    fault = Fault("main", cause + ". As {field}, give one of {names}.", names=names)
    raise Refusal(400, "invalid_source", fault)


def _paths_like(wanted: PurePosixPath, paths: list[PurePosixPath]) -> list[PurePosixPath]:
    """It may have the folder that was zipped before it, or lack its own."""
    for start in range(len(wanted.parts)):
        if (rest := PurePosixPath(*wanted.parts[start:])) in paths:
            return [rest]
    found = [path for path in paths if path.parts[-len(wanted.parts) :] == wanted.parts]
    return [path for path in found if len(path.parts) == min(len(each.parts) for each in found)]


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
    is_left_out = any(fnmatchcase(part, each) for part in path.parts for each in LEFT_OUT)
    if name.endswith("/") or not path.parts or is_left_out:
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
    """Zipping a folder puts everything inside that folder. A Python package keeps its name."""
    while len(tops := {"".join(name.partition("/")[:2]) for name in files}) == 1:
        if not (top := tops.pop()).endswith("/") or f"{top}__init__.py" in files:
            break
        files = {name.removeprefix(top): content for name, content in files.items()}
    return files


def _invalid(message: str) -> Refusal:
    return Refusal(400, "invalid_source", Fault("source", "{reason}", reason=message))
