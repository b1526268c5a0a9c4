"""A certificate that a browser can be told to trust."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def write_certificate(directory, passphrase=None):
    """Write a certificate for 127.0.0.1. Return its path, the key's path and a client context."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    dates = now - timedelta(days=1), now + timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    encryption = serialization.NoEncryption()
    encryption = serialization.BestAvailableEncryption(passphrase) if passphrase else encryption
    pem, cert_file, key_file = (serialization.Encoding.PEM, directory / "cert.pem", directory / "key.pem")
    directory.mkdir(exist_ok=True)
    cert_file.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, encryption))
    client_context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    client_context.load_verify_locations(cert_file)
    return cert_file, key_file, client_context
