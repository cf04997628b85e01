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
