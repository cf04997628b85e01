"""TLS settings: strict when there are credentials to lose, otherwise as open as a mapper needs."""

import ssl
import warnings

from katanapy.errors import UsageError
from katanapy.options import Options

_LEGACY_SERVER_CONNECT = 0x4


def verifies_certificates(options: Options, *, has_credentials: bool) -> bool:
    return not options.insecure and (has_credentials or bool(options.ca_file))


def tls_context(options: Options, *, has_credentials: bool) -> ssl.SSLContext:
    if verifies_certificates(options, has_credentials=has_credentials):
        try:
            context = ssl.create_default_context(cafile=options.ca_file or None)
        except ssl.SSLError:
            raise UsageError(f"option ca_file: {options.ca_file} has no PEM certificate") from None
    else:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        # Forgotten servers are the ones that a tester most wants to see.
        context.set_ciphers("ALL:@SECLEVEL=0")
        context.options |= _LEGACY_SERVER_CONNECT
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            context.minimum_version = ssl.TLSVersion.TLSv1
    context.set_alpn_protocols(["http/1.1"])
    return context


def client_tls_context(options: Options) -> ssl.SSLContext | None:
    """For the hosts that get credentials, if the user has a certificate to show them."""
    if not options.client_cert:
        return None
    context = tls_context(options, has_credentials=True)
    try:
        # Without a function, OpenSSL would ask on the terminal for a missing password.
        context.load_cert_chain(
            options.client_cert, options.client_key or None, lambda: options.client_key_password
        )
    except (OSError, ValueError):
        raise UsageError(
            f"option client_cert: cannot use {options.client_cert}; it takes a PEM certificate, "
            "its key (there or in client_key) and, for a locked key, client_key_password"
        ) from None
    return context
