"""Name resolution, and the verdict on the addresses that it gives."""

import asyncio
import socket
from functools import lru_cache

from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.resolver import AsyncResolver, ThreadedResolver

from katanapy.engine.target import Target
from katanapy.errors import UsageError
from katanapy.net.outcomes import RequestFailed
from katanapy.options import Options
from katanapy.record import Reason
from katanapy.scope.addresses import Address, Exclusions, as_address, is_localhost_name, is_private
from katanapy.scope.seeds import parse_seed

_REMEMBERED_HOSTS = 20_000


class Resolver(AbstractResolver):
    """Resolves each name once, so that the address which was checked is the one connected to."""

    def __init__(self, options: Options) -> None:
        servers = [_name_server(text) for text in options.resolvers]
        self._upstream = AsyncResolver(nameservers=servers) if servers else ThreadedResolver()
        self._timeout = options.timeout
        self._lookups: dict[str, asyncio.Task[list[str]]] = {}

    async def addresses(self, host: str) -> list[str]:
        """Raises `RequestFailed` if the name has none."""
        if as_address(host):
            return [host]
        if is_localhost_name(host):
            return ["127.0.0.1", "::1"]
        if host not in self._lookups:
            if len(self._lookups) >= _REMEMBERED_HOSTS:
                del self._lookups[next(iter(self._lookups))]
            self._lookups[host] = asyncio.create_task(self._look_up(host))
        if found := await asyncio.shield(self._lookups[host]):
            return found
        # Forgotten, so that one lost packet does not cost the host for the whole run.
        self._lookups.pop(host, None)
        raise RequestFailed(Reason.DNS, f"no address for {host}")

    async def _look_up(self, host: str) -> list[str]:
        try:
            async with asyncio.timeout(self._timeout):
                found = await self._upstream.resolve(host, 0, socket.AF_UNSPEC)
        except (OSError, UnicodeError):
            return []
        return [result["host"] for result in found]

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in await self.addresses(host.removesuffix("."))
        ]

    async def close(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()
        await self._upstream.close()


def _name_server(text: str) -> str:
    try:
        server = parse_seed(text)
        if as_address(server.url.host):
            return server.target
    except UsageError:
        pass
    raise UsageError(f"option resolvers: {text!r} is not an IP address or IP:port")


class AddressGuard:
    """Keeps a public target from leading the crawler into the network that it runs in."""

    def __init__(self, resolver: Resolver, exclusions: Exclusions, options: Options) -> None:
        self._resolver, self._exclusions, self._options = resolver, exclusions, options

    async def refusal(self, host: str, target: Target) -> Reason | None:
        # The user named this host, so it is theirs to crawl wherever it is.
        trusted = self._options.allow_private_addresses or host == target.host
        if trusted and not self._exclusions.names_addresses:
            return None
        addresses = await self._addresses(host)
        if any(map(self._exclusions.covers_address, addresses)):
            return Reason.OUT_OF_SCOPE
        if trusted or not any(map(_is_private, addresses)):
            return None
        own = await self._addresses(target.host)
        return None if own and all(map(_is_private, own)) else Reason.PRIVATE_ADDRESS

    async def _addresses(self, host: str) -> list[Address]:
        proxy = self._options.proxy
        # A SOCKS proxy is often there to keep names from the local resolver.
        if proxy.startswith("socks") and not (as_address(host) or is_localhost_name(host)):
            return []
        try:
            return [a for text in await self._resolver.addresses(host) if (a := as_address(text))]
        except RequestFailed:
            if proxy:
                # The proxy may know names that this machine does not.
                return []
            raise


_is_private = lru_cache(maxsize=1024)(is_private)
