"""zstd frames: plain, or deltas that use an earlier version as their dictionary."""

from __future__ import annotations

from _thread import _local
from collections.abc import Sequence

import zstandard

from cas.errors import DamageError, StoreError
from cas.store.objects import MAX_OBJECT_SIZE

_MAGIC = zstandard.FRAME_HEADER  # left off when stored: most deltas are only tens of bytes
UNCOMPRESSED = -131072  # the quickest level, which hardly looks for repeats
_LEVEL = 6
_DELTA_LEVEL = 9
_BULK_LEVEL = 3
_BULK_SIZE = 128 << 10
_per_thread = _local()  # a compressor serves one thread at a time


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


def _compressor(level: int, size: int, base: bytes | None) -> zstandard.ZstdCompressor:
    if not base:
        plain: dict[int, zstandard.ZstdCompressor] = vars(_per_thread).setdefault("compressors", {})
        if level not in plain:
            plain[level] = zstandard.ZstdCompressor(level)
        return plain[level]
    if len(base) < _BULK_SIZE:
        return zstandard.ZstdCompressor(level, _dictionary(base))
    # The default tables forget most of a large base before the new version reaches it.
    reach = (len(base) + size).bit_length()
    parameters = zstandard.ZstdCompressionParameters.from_level(
        level, window_log=reach, hash_log=min(reach - 2, 24), write_content_size=1
    )
    return zstandard.ZstdCompressor(dict_data=_dictionary(base), compression_params=parameters)


def _decompressor(use: str) -> zstandard.ZstdDecompressor:
    """Making one takes longer than decoding most frames. Each use has its own, since a stream stays open."""
    kept: dict[str, zstandard.ZstdDecompressor] = vars(_per_thread).setdefault("decompressors", {})
    if use not in kept:
        kept[use] = zstandard.ZstdDecompressor()
    return kept[use]


def encode(data: bytes, base: bytes | None = None, level: int | None = None) -> bytes:
    """Compress `data`, and prove that the result decodes to it."""
    if level is None:
        level = _DELTA_LEVEL if base else _BULK_LEVEL if len(data) >= _BULK_SIZE else _LEVEL
    frame = _compressor(level, len(data), base).compress(data)[len(_MAGIC) :]
    if decode(frame, base, len(data)) != data:
        raise StoreError("Compressed data did not decode to its input", "Check this machine's memory")
    return frame


def size_of(frame: bytes) -> int:
    """The size that a frame's first bytes declare."""
    try:
        return zstandard.frame_content_size(_MAGIC + frame)
    except (zstandard.ZstdError, TypeError) as error:
        raise DamageError(f"A compressed frame has no header: {error}") from error


def decode(frame: bytes, base: bytes | None = None, limit: int = MAX_OBJECT_SIZE) -> bytes:
    """A frame's bytes. A wrong base gives wrong bytes and no error, so callers check the hash."""
    try:
        whole = _MAGIC + frame
        if not 0 <= zstandard.frame_content_size(whole) <= limit:
            raise DamageError("A compressed frame declares a size beyond its limit")
        if base:
            return zstandard.ZstdDecompressor(_dictionary(base)).decompress(whole)
        return _decompressor("whole").decompress(whole)
    except (zstandard.ZstdError, TypeError) as error:
        raise DamageError(f"A compressed frame does not decode: {error}") from error


def decode_deltas(base: bytes, deltas: Sequence[bytes]) -> bytes:
    """The last of several versions, each encoded against the one before it."""
    first = _compressor(UNCOMPRESSED, len(base), None).compress(base)
    return decode_chain([first[len(_MAGIC) :], *deltas])


def decode_chain(chain: Sequence[bytes]) -> bytes:
    """The last of a plain frame and the deltas that follow it."""
    try:
        wholes = [_MAGIC + frame for frame in chain]
        sizes = list(map(zstandard.frame_content_size, wholes))
        if min(sizes) < 0 or max(sizes) > MAX_OBJECT_SIZE:
            raise DamageError("A compressed frame declares a size beyond its limit")
        return _decompressor("deltas").decompress_content_dict_chain(list(wholes))
    except (zstandard.ZstdError, TypeError, ValueError) as error:
        raise DamageError(f"A compressed frame does not decode: {error}") from error


def decode_part(frame: bytes, start: int, size: int) -> bytes:
    """Decode a frame only as far as one part of it. Fewer bytes come back if the frame ends too soon.

    If the part before was an earlier one of the same frame, it goes on from there.
    """
    last_frame, reader = vars(_per_thread).pop("stream", (None, None))
    try:
        if reader is None or last_frame is not frame or reader.tell() > start:
            reader = _decompressor("parts").stream_reader(_MAGIC + frame)
        reader.seek(start)
        data: bytes = reader.read(size)
    except (zstandard.ZstdError, TypeError) as error:
        raise DamageError(f"A compressed frame does not decode: {error}") from error
    _per_thread.stream = frame, reader
    return data
