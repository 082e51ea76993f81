"""A cluster's URL, and the credentials that the environment has for it."""

import ipaddress
import os
import re
from base64 import b64encode
from typing import Any
from urllib.parse import urlsplit

from bm25cli.errors import Bm25Error

USER, PASSWORD, TOKEN = "BM25_REMOTE_USER", "BM25_REMOTE_PASSWORD", "BM25_REMOTE_TOKEN"
_NAME = r"[a-z0-9][a-z0-9._-]{0,199}"
_EXAMPLE = "https://search.example.org:9200/logs"


class Address:
    """`https://node:9200,other:9200/prefix/index`. No error repeats the URL, which might hold a secret."""

    def __init__(self, url: str) -> None:
        if "@" in url:
            raise Bm25Error(f"the URL must not hold credentials, as others can see it; set {USER} and {PASSWORD}")
        scheme, _, rest = url.partition("://")
        nodes, _, path = rest.partition("/")
        prefix, _, self.index = path.strip("/").rpartition("/")
        if scheme not in ("http", "https") or not self.index or not re.fullmatch(r"[\w./~-]*", prefix, re.ASCII):
            raise Bm25Error(f"the URL must start with http:// or https:// and end in an index's name: {_EXAMPLE}")
        if not all(re.fullmatch(_NAME, name.replace("*", "x")) for name in self.index.split(",")):
            raise Bm25Error("an index's name is made of lower-case letters, digits, and after the first also . _ -")
        self.uses_tls = scheme == "https"
        self.nodes = [self._node(node, prefix) for node in nodes.split(",")]
        self.label = f"{scheme}://{nodes}"

    def _node(self, node: str, prefix: str) -> dict[str, Any]:
        try:
            parts = urlsplit("//" + node)
            host, port = parts.hostname or "", parts.port
        except ValueError:
            host, port = "", None
        if not host or not re.fullmatch(r"[\w.:\[\]-]+", node):
            raise Bm25Error(f"the URL's host or port is malformed; write it like {_EXAMPLE}")
        usual = 443 if self.uses_tls else 80
        return {"host": host, "port": usual if port is None else port, "use_ssl": self.uses_tls, "url_prefix": prefix}

    @property
    def is_pattern(self) -> bool:
        return "*" in self.index or "," in self.index

    @property
    def is_private(self) -> bool:
        """Whether what is sent there is hidden from the network."""
        return self.uses_tls or all(_is_loopback(node["host"]) for node in self.nodes)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Credentials:
    def __init__(self, address: Address) -> None:
        user, password, token = (os.environ.get(name, "") for name in (USER, PASSWORD, TOKEN))
        if bool(user) != bool(password) or (user and token):
            raise Bm25Error(f"set both {USER} and {PASSWORD}, or else {TOKEN} alone")
        if token and not re.fullmatch(r"[!-~]+", token):
            raise Bm25Error(f"{TOKEN} holds a space, a line end or another character that no token has")
        if (user or token) and not address.is_private:
            raise Bm25Error("credentials are not sent over http:// to another machine; use https://")
        basic = b64encode(os.fsencode(f"{user}:{password}")).decode() if user else ""
        self.headers = {"authorization": f"Basic {basic}" if user else f"Bearer {token}"} if user or token else {}
        self._secrets = sorted(filter(None, (basic, password, token, user)), key=len, reverse=True)

    def hidden_in(self, text: str) -> str:
        """A server or a proxy may quote the request in its complaint."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text
