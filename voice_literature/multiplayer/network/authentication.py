"""Mutual authentication of host and guest, with no certificate authority.

The connection is TLS with the table's self-signed certificate. Both sides run SPAKE2 on the join code and that
certificate's fingerprint. The code is never sent, the traffic allows no offline guessing, and a man in the middle with
another certificate fails.
"""

import hashlib
import hmac
import ssl
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID
from spake2 import SPAKE2_A, SPAKE2_B

from voice_literature.errors import PlayerError
from voice_literature.multiplayer.protocol.messages import ProtocolError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.names import sanitize_text

TABLE_SERVER_NAME = "table.invalid"
"""The SNI name with which a terminal guest requests the table's self-signed certificate."""
VALID_DAYS = 820
"""Apple's systems reject a certificate valid for over 825 days, or with no extended key usage."""
RENEWAL_MARGIN = timedelta(days=30)


class KeyProofs(NamedTuple):
    """The key confirmation values. They match only if both the code and the certificate match."""

    host: bytes
    guest: bytes


class KeyExchange:
    """One side of the SPAKE2 exchange for one join attempt."""

    def __init__(self, code: str, fingerprint: str, *, is_host: bool) -> None:
        spake_class = SPAKE2_B if is_host else SPAKE2_A
        self._spake = spake_class(code.encode(), idA=b"voice-literature guest", idB=fingerprint.encode())
        self.start_message: bytes = self._spake.start()

    def compute_proofs(self, peer_message: bytes) -> KeyProofs:
        try:
            key = self._spake.finish(peer_message)
        except Exception as error:  # The library's errors for a bad point share no base class.
            raise ProtocolError("key_share") from error
        return KeyProofs(hmac.digest(key, b"host", "sha256"), hmac.digest(key, b"guest", "sha256"))


def generate_identity() -> str:
    """Return a private key and its self-signed certificate, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    title = format_phrase("friends.certificate").full
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, title)])
    start = datetime.now(UTC) - timedelta(days=1)
    end = start + timedelta(days=VALID_DAYS)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), start, end)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(TABLE_SERVER_NAME)]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (secret + certificate.public_bytes(pem)).decode()


def renew_identity(identity: str | None) -> str:
    """Return `identity`, or a new one if it is missing, invalid or about to expire."""
    with suppress(ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion):
        pem = (identity or "").encode("ascii")
        certificate = x509.load_pem_x509_certificate(pem)
        key = serialization.load_pem_private_key(pem, password=None)
        is_current = certificate.not_valid_after_utc > datetime.now(UTC) + RENEWAL_MARGIN
        if is_current and key.public_key() == certificate.public_key():
            return pem.decode()
    return generate_identity()


def compute_fingerprint(identity: str) -> str:
    return x509.load_pem_x509_certificate(identity.encode()).fingerprint(hashes.SHA256()).hex()


def get_peer_fingerprint(connection: ssl.SSLObject) -> str:
    return hashlib.sha256(connection.getpeercert(binary_form=True) or b"").hexdigest()


def create_server_context(identity: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    # The standard library loads keys from files only.
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
            file = Path(directory, "table.pem")
            file.write_text(identity, encoding="ascii")
            context.load_cert_chain(file)
    except ssl.SSLError:
        raise
    except FileNotFoundError:
        raise PlayerError(format_sentence("friends.host.no_temporary_folder").full) from None
    except OSError as error:
        cause = sanitize_text(error.strerror or str(error)).lower()
        raise PlayerError(format_sentence("friends.host.no_temporary_file", cause=cause).full) from None
    return context


def configure_sni(public_context: ssl.SSLContext, table_context: ssl.SSLContext) -> ssl.SSLContext:
    """Serve `table_context` to terminal guests, whose credentials pin its longer-lived certificate."""

    def select_context(connection: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> None:
        if name == TABLE_SERVER_NAME:
            connection.context = table_context

    public_context.sni_callback = select_context
    return public_context


def create_client_context() -> ssl.SSLContext:
    """Accept any certificate. The caller verifies it by the join code or by its fingerprint."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
