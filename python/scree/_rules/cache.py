"""Keeps rules' machine code, in memory and on disk."""

import base64
import contextlib
import dataclasses
import gzip
import json
import os
import tempfile
import threading
import zlib
from collections.abc import Sequence
from pathlib import Path

from scree._rules.faults import Fault
from scree._rules.fingerprint import Fingerprint, fingerprint_of
from scree._rules.machine_code import LoadedCode, MachineCode, build
from scree._rules.signature import Signature

_loaded: dict[Fingerprint, LoadedCode] = {}
# LLVM is not for several threads at once, and a child must not be forked while it is in use.
_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def _path_of(fingerprint: Fingerprint) -> Path:
    root = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(root) / "scree" / "rules" / f"{fingerprint.digest}.json.gz"


def _moved(fault: Fault, old: Sequence[tuple[str, int]], new: Sequence[tuple[str, int]]) -> Fault:
    """To where its function is now."""
    above = [
        (line, number)
        for number, (name, line) in enumerate(old)
        if name == fault.filename and line <= fault.line
    ]
    if not above:
        return fault
    first_line, number = max(above)
    return Fault(fault.sentence, new[number][0], new[number][1] + fault.line - first_line)


def _read(fingerprint: Fingerprint) -> MachineCode | None:
    """None if it is absent, or damaged, as gzip's checksum tells."""
    try:
        saved, places = json.loads(gzip.decompress(_path_of(fingerprint).read_bytes()))
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error):
        return None
    faults = [_moved(Fault(*fault), places, fingerprint.places) for fault in saved["faults"]]
    return MachineCode(**saved | {"image": base64.b64decode(saved["image"]), "faults": faults})


def _write(fingerprint: Fingerprint, code: MachineCode) -> None:
    """A cache that can't be written only costs time."""
    saved = dataclasses.asdict(code) | {"image": base64.b64encode(code.image).decode()}
    with contextlib.suppress(OSError, RuntimeError):
        path = _path_of(fingerprint)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            whole = Path(folder) / path.name
            whole.write_bytes(gzip.compress(json.dumps([saved, fingerprint.places]).encode()))
            whole.replace(path)


def code_for(rule: Signature) -> LoadedCode:
    with _lock:
        fingerprint = fingerprint_of(rule)
        if fingerprint in _loaded:
            return _loaded[fingerprint]
        saved = None if fingerprint is None else _read(fingerprint)
        code = saved or build(rule)
        loaded = LoadedCode(code, rule)
        if fingerprint is not None and code.can_be_kept:
            _loaded[fingerprint] = loaded
            if saved is None:
                _write(fingerprint, code)
        return loaded
