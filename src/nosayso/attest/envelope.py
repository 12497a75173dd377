"""A statement's file: the bare statement, or a DSSE envelope whose signatures are OpenSSH's (`ssh-keygen -Y`)."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nosayso.kernel import process, state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.render import as_json

PAYLOAD_TYPE = "application/vnd.in-toto+json"
NAMESPACE = "nosayso"
"""Keeps a signature made for a commit or a file from passing for one of ours, and the other way round."""
WRITE_ANEW = "Name a file that `nosayso attest` wrote, or write it again."
_ARMOUR = "-----BEGIN SSH SIGNATURE-----\n{}-----END SSH SIGNATURE-----\n"


class Envelope(Record):
    payload: bytes
    signatures: Sequence[bytes] = ()

    @property
    def signed_bytes(self) -> bytes:
        return b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(self.payload), self.payload)


def seal(statement: Json, key: str | None) -> str:
    text = as_json(statement)
    if not key:
        return text
    done = _keygen("sign", "-n", NAMESPACE, "-f", key, stdin=Envelope(text.encode()).signed_bytes)
    if done.returncode:
        raise Problem(f"ssh-keygen could not sign with {key}: {_complaint(done)}. Name a private SSH key.")
    signature = "".join(done.stdout.decode().strip().splitlines()[1:-1])  # Within the armour it is base64 already.
    payload = base64.b64encode(text.encode()).decode()
    signatures = [{"keyid": _key_id(base64.b64decode(signature)), "sig": signature}]
    return json.dumps({"payloadType": PAYLOAD_TYPE, "payload": payload, "signatures": signatures})


def _key_id(signature: bytes) -> str:
    """As `ssh-keygen -l` shows it. It is only a hint, but in-toto's own reader refuses an envelope without one."""
    length, rest = int.from_bytes(signature[10:14]), signature[14:]  # The public key follows "SSHSIG" and a version.
    return f"SHA256:{base64.b64encode(hashlib.sha256(rest[:length]).digest()).decode().rstrip('=')}"


def load(file: str) -> Envelope:
    data = _read(file, "`nosayso attest` writes a statement.")
    document = parse(data, file)
    if not isinstance(document, dict) or document.keys().isdisjoint(("payload", "payloadType", "signatures")):
        return Envelope(data)
    if document.get("payloadType") != PAYLOAD_TYPE:
        raise Problem(f"{file}: `payloadType` must be {PAYLOAD_TYPE}. {WRITE_ANEW}")
    signatures = document.get("signatures")
    if not isinstance(signatures, list) or not all(isinstance(signature, dict) for signature in signatures):
        raise Problem(f"{file}: `signatures` must be a list of objects. {WRITE_ANEW}")
    return Envelope(_decoded(document, "payload", file), [_decoded(each, "sig", file) for each in signatures])


def _read(file: str, advice: str) -> bytes:
    """It may be a pipe, as in `--allowed-signers <(curl …)`."""
    try:
        with open(file, "rb") as stream:
            data = stream.read(state.LARGEST + 1)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Problem(f"there is no file {file}. {advice}") from error
    if len(data) > state.LARGEST:
        raise Problem(f"{file} is over {state.LARGEST >> 20} MB, which is more than nosayso reads. {advice}")
    return data


def parse(data: bytes, label: str) -> Any:
    """Given bytes, `json` also reads the UTF-16 that Windows PowerShell's `>` writes."""
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise Problem(f"{label}, line {error.lineno}: this is not JSON ({error.msg}). {WRITE_ANEW}") from error
    except (ValueError, RecursionError) as error:
        raise Problem(f"{label}: this is not JSON text. {WRITE_ANEW}") from error


def _decoded(holder: Json, key: str, file: str) -> bytes:
    """DSSE allows both alphabets."""
    try:
        text = holder[key].replace("-", "+").replace("_", "/").rstrip("=")
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except (KeyError, AttributeError, ValueError) as error:
        raise Problem(f"{file}: `{key}` must be base64 text. {WRITE_ANEW}") from error


def is_intact(envelope: Envelope) -> bool:
    """Whether a signature fits the payload. It says nothing of whose it is: anybody can sign."""
    with tempfile.TemporaryDirectory(prefix="nosayso-") as folder:
        options = (("-n", NAMESPACE, "-s", file) for file in _armoured(envelope, folder))
        return any(not _keygen("check-novalidate", *each, stdin=envelope.signed_bytes).returncode for each in options)


def signer(envelope: Envelope, allowed_signers: str) -> str:
    """Who signed it, by the name that the allowed-signers file gives them; empty if nobody in it did."""
    data = _read(allowed_signers, "Name one that lists the signers, each with a public key.")
    complaint = ""
    with tempfile.TemporaryDirectory(prefix="nosayso-") as folder:
        allowed = os.path.join(folder, "allowed")  # ssh-keygen would take a BOM for a part of the first name.
        Path(allowed).write_bytes(f"{as_text(data)}\n".encode())
        for file in _armoured(envelope, folder):
            found = _keygen("find-principals", "-f", allowed, "-s", file)
            for name in found.stdout.decode(errors="replace").splitlines():
                options = ("-n", NAMESPACE, "-f", allowed, "-I", name, "-s", file)
                if not _keygen("verify", *options, stdin=envelope.signed_bytes).returncode:
                    return name
            if _complaint(found).startswith(f"{allowed}:") and "invalid" in _complaint(found):
                complaint = _complaint(found).replace(f"{allowed}:", f"{allowed_signers}, line ")
    if complaint:
        raise Problem(f"{complaint}. Each line is a name and a public key, such as `me@example.com ssh-ed25519 AAAA…`.")
    return ""


def _armoured(envelope: Envelope, folder: str) -> list[str]:
    files = [Path(folder, f"{number}.sig") for number in range(len(envelope.signatures))]
    for file, signature in zip(files, envelope.signatures, strict=True):
        file.write_bytes(_ARMOUR.format(base64.encodebytes(signature).decode()).encode())
    return list(map(str, files))


def _keygen(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    if not (program := process.which("ssh-keygen")):
        raise Problem("ssh-keygen is not on PATH. Install OpenSSH 8.2 or later.")
    return subprocess.run([program, "-Y", *arguments], input=stdin, capture_output=True)


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip().partition("\n")[0].rstrip("\r. ")
