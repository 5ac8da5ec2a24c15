"""Keep an invited host's topic from leading the server to its own machine or network."""

import ipaddress
import socket
from typing import Any
from urllib.parse import urlsplit

from requests import PreparedRequest
from requests.adapters import HTTPAdapter

from mailbot.errors import ForumTrouble

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def public_address(name: str) -> str:
    """Resolve a host's name. Raises ForumTrouble if any of its addresses is private, and OSError if it has none."""
    found = [str(own[4][0]) for own in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
    if not all(map(is_public, found)):
        raise ForumTrouble(
            f"{name} is on a private network, where an invited host's game cannot go. Give a public topic."
        )
    return found[0]


def is_public(written: str) -> bool:
    address = ipaddress.ip_address(written)
    if isinstance(address, ipaddress.IPv6Address):  # these forms have an IPv4 address inside them
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


class PublicOnly(HTTPAdapter):
    """Connects to the very address that was checked, so that a name cannot be made to change in between."""

    def build_connection_pool_key_attributes(self, request: PreparedRequest, verify: Any, cert: Any = None) -> Any:
        place, options = super().build_connection_pool_key_attributes(request, verify, cert)
        request.headers["Host"] = urlsplit(request.url or "").netloc
        names = {"server_hostname": place["host"]} if place["scheme"] == "https" else {}
        return {**place, "host": public_address(place["host"])}, {**options, **names}
