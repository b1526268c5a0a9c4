"""How browsers reach a server: its certificate, its HTTPS policy and any reverse proxy."""

import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote, urlsplit

from voice_literature.errors import PlayerError
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.nlg.messages import format_sentence
from voice_literature.rules.names import sanitize_text

DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, slots=True)
class UrlOrigin:
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        default_suffix = f":{DEFAULT_PORTS[self.scheme]}"
        return f"{self.scheme}://{str(ServerAddress(self.host, self.port)).removesuffix(default_suffix)}"

    @staticmethod
    def from_url(url: str) -> UrlOrigin | None:
        """Return None unless `url` is HTTP or HTTPS, with a host and no credentials."""
        try:
            parts = urlsplit(url)
            if parts.scheme in DEFAULT_PORTS and parts.hostname and "@" not in parts.netloc:
                host = parts.hostname.encode("idna").decode()
                return UrlOrigin(parts.scheme, host, parts.port or DEFAULT_PORTS[parts.scheme])
        except ValueError:
            pass
        return None


@dataclass(frozen=True, slots=True)
class AccessConfig:
    certificate: ssl.SSLContext | None = None
    """A certificate that browsers trust, served instead of the self-signed one."""
    https_only: bool = False
    public_origin: UrlOrigin | None = None
    """The origin of a reverse proxy or tunnel in front of this server."""
    path_prefix: str = ""
    """The proxy's path prefix, with no trailing slash."""
    allow_http: bool = False
    """Serve the game over plain HTTP to other machines too."""

    @staticmethod
    def from_options(
        cert: Path | None, key: Path | None, public_url: str | None, *, https_only: bool, allow_http: bool = False
    ) -> AccessConfig:
        """Validate the command-line options. Raises `PlayerError`."""
        https_only = https_only or (bool(cert or public_url) and not allow_http)
        if key and not cert:
            raise _create_option_error("key_alone")
        certificate = _load_certificate(cert, key) if cert else None
        if public_url is None:
            return AccessConfig(certificate, https_only, allow_http=allow_http)
        public_origin = UrlOrigin.from_url(public_url)
        if not public_origin or sanitize_text(public_url).split() != [public_url] or {*"?#"} & {*public_url}:
            raise _create_option_error("bad_url", url=sanitize_text(public_url[:80]))
        if https_only and public_origin.scheme != "https":
            raise _create_option_error("plain_url")
        prefix = quote(urlsplit(public_url).path.rstrip("/"), safe="/%")
        return AccessConfig(certificate, https_only, public_origin, prefix, allow_http)

    def allows_plain_http(self, ip: str | None) -> bool:
        """Whether the game may be served unencrypted on a connection with an end at `ip`."""
        return not self.https_only and (self.allow_http or is_loopback(ip))

    def build_link(self, address: ServerAddress, token: str) -> str:
        scheme = "https" if self.certificate or self.https_only else "http"
        if scheme == "http" and not (self.public_origin or self.allows_plain_http(address.host)):
            # The landing page. A browser does not send the fragment.
            return f"{UrlOrigin(scheme, *address)}/#{token}"
        return f"{self.public_origin or UrlOrigin(scheme, *address)}{self.path_prefix}/{token}/"


DIRECT_ACCESS = AccessConfig()


def is_loopback(ip: str | None) -> bool:
    return ip is not None and ip_address(ip).is_loopback


def _load_certificate(cert: Path, key: Path | None) -> ssl.SSLContext:
    def reject_passphrase() -> str:
        raise _create_option_error("passphrase", file=sanitize_text(str(key or cert)))

    for file in filter(None, (cert, key)):
        try:
            file.open("rb").close()
        except OSError as error:
            cause = sanitize_text(error.strerror or str(error)).lower()
            raise _create_option_error("unreadable", file=sanitize_text(str(file)), cause=cause) from None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key, reject_passphrase)
    except ssl.SSLError:
        raise _create_option_error("no_pair" if key else "no_key", file=sanitize_text(str(cert))) from None
    return context


def _create_option_error(reason: str, **fields: object) -> PlayerError:
    return PlayerError(format_sentence(f"friends.access.{reason}", **fields).full)
