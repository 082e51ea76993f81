"""Requests to a cluster through the official client: what is tried again, and how a failure is worded."""

import os
import random
import ssl
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from bm25cli.errors import Bm25Error
from bm25cli.extras import require_extra
from bm25cli.remote.address import PASSWORD, TOKEN, USER, Address, Credentials

require_extra("remote", "a cluster")
from opensearchpy import OpenSearch, exceptions  # noqa: E402

Json = dict[str, Any]
Answer = TypeVar("Answer")

TIMEOUT_SECONDS = 60
PASSING = (408, 429, 502, 503, 504)  # statuses that may be different in a moment
PAGE = 1000
_FEWEST_TRIES = 3
_LONGEST_PAUSE = 5.0
_LONGEST_REASON = 300
_SCROLL_LIFE = "10m"  # between two pages, which may wait for a reader


class UnavailableError(Bm25Error):
    """The cluster is down, slow, overloaded or short of shards. The same request may work later."""


class RefusedError(Bm25Error):
    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind  # the server's name for the error


class Cluster:
    def __init__(self, url: str, ca_file: str | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        """Nothing is sent yet. `timeout` bounds each request."""
        self.address = Address(url)
        self.timeout = timeout
        self.patience = 0.0  # the seconds for which a failing request is tried again, beyond the first few tries
        self._credentials = Credentials(self.address)
        if ca_file and not self.address.uses_tls:
            raise Bm25Error("--ca-cert does not apply to an http:// URL; use https://")
        # These would put the server's own words on the terminal, unescaped.
        warnings.simplefilter("ignore", exceptions.OpenSearchWarning)
        self.client: Any = OpenSearch(
            self.address.nodes,
            headers=self._credentials.headers,
            ssl_context=_verifying(ca_file) if self.address.uses_tls else None,
            timeout=timeout,
            max_retries=0,  # the client does not pause between tries; it still moves on from a node that failed
            retry_on_timeout=True,
            pool_maxsize=8,
        )

    def persist(self, attempt: Callable[[], Answer]) -> Answer:
        """Calls `attempt`, which must be safe to repeat, until the cluster is available or patience runs out."""
        tries, give_up = 0, None
        while True:
            try:
                return self.once(attempt)
            except UnavailableError:
                tries += 1
                give_up = give_up or time.monotonic() + self.patience
                if tries >= _FEWEST_TRIES + len(self.address.nodes) - 1 and time.monotonic() >= give_up:
                    raise
            time.sleep(min(0.05 * 2 ** min(tries, 10), _LONGEST_PAUSE) * random.uniform(0.5, 1))

    def once(self, attempt: Callable[[], Answer]) -> Answer:
        where = self.address.label
        try:
            return attempt()
        except exceptions.SSLError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error.error):
                raise Bm25Error(
                    f"the certificate of {where} is not trusted: {self.reason(error.error)}\n"
                    "If a private CA signed it, give that CA's certificate with --ca-cert FILE."
                ) from None
            raise UnavailableError(f"TLS with {where} failed: {self.reason(error.error)}; check the URL") from None
        except exceptions.ConnectionTimeout:
            raise UnavailableError(
                f"{where} did not answer within {self.timeout:g} s; try again, or raise --timeout"
            ) from None
        except exceptions.ConnectionError as error:
            cause = getattr(getattr(error.info, "__cause__", None), "strerror", None) or error.error
            raise UnavailableError(
                f"cannot reach {where}: {self.reason(cause)}; check the URL, and that the cluster is up"
            ) from None
        except exceptions.TransportError as error:
            raise self._failure(error) from None
        except exceptions.SerializationError:
            raise Bm25Error(f"{where} did not answer as OpenSearch does; check the URL") from None

    def _failure(self, error: Any) -> Bm25Error:
        where, status = self.address.label, error.status_code
        reason = self.reason(error.info.get("error", error.error) if isinstance(error.info, dict) else error.error)
        if status == 401:
            return Bm25Error(f"{where} wants other credentials (401); set {USER} and {PASSWORD}, or {TOKEN}")
        if "maxClauseCount" in reason or "max_clause_count" in reason:
            return Bm25Error("the query has more terms than the cluster takes; use fewer words or a longer prefix")
        if status in PASSING:
            return UnavailableError(f"{where} is busy or unavailable ({status}): {reason}; try again later")
        return RefusedError(f"{where} refused the request ({status}): {reason}", str(error.error))

    def reason(self, error: object) -> str:
        """The innermost cause, as one short line without credentials."""
        while isinstance(error, dict):
            inner = (error.get("root_cause") or [None])[0] or error.get("caused_by")
            error = inner or error.get("reason") or error.get("type")
        text = " ".join(self._credentials.hidden_in(str(error)).split())
        return text if len(text) <= _LONGEST_REASON else text[:_LONGEST_REASON] + "…"

    def shortfall(self, reply: Json) -> str:
        """Why a search's reply is not the whole answer; empty if it is."""
        shards = reply["_shards"]
        if lost := max(shards["failed"], shards["total"] - shards["successful"]):
            causes = [f": {self.reason(failure)}" for failure in shards.get("failures", ())]
            return f"{lost} of {shards['total']} shards did not answer{causes[0] if causes else ''}"
        return "the cluster ran out of time" if reply.get("timed_out") or reply.get("terminated_early") else ""

    def search(self, index: str, body: Json, problems: list[str] | None = None, **parameters: Any) -> Json:
        """An answer that stays partial is an error, unless there is a list of `problems` to say so in."""
        partial: list[Json] = []

        def attempt() -> Json:
            reply: Json = self.client.search(index=index, body=body, **parameters)
            if shortfall := self.shortfall(reply):
                self._release(partial.pop() if partial else {})
                partial.append(reply)
                raise UnavailableError(f"{shortfall}; check the cluster's health")
            return reply

        try:
            return self.persist(attempt)
        except UnavailableError:
            if problems is None or not partial:
                raise
        return self.accepted(partial[0], problems)

    def accepted(self, reply: Json, problems: list[str] | None) -> Json:
        if shortfall := self.shortfall(reply):
            if problems is None:
                raise UnavailableError(f"{shortfall}; check the cluster's health")
            if (problem := f"hits may be missing: {shortfall}") not in problems:
                problems.append(problem)
        return reply

    def scan(
        self, index: str, body: Json, problems: list[str] | None = None, **parameters: Any
    ) -> Generator[Json, None, None]:
        """Every hit, from the index as it was at the first."""
        reply = self.search(index, {"size": PAGE, **body}, problems, scroll=_SCROLL_LIFE, **parameters)
        try:
            while hits := reply["hits"]["hits"]:
                yield from hits
                reply = self.accepted(self._next_page(reply), problems)
        finally:
            self._release(reply)

    def _next_page(self, reply: Json) -> Json:
        # Never tried again: the server may have moved on, and the page would be skipped.
        body = {"scroll_id": reply["_scroll_id"], "scroll": _SCROLL_LIFE}
        page: Json = self.once(lambda: self.client.scroll(body=body))
        return page

    def _release(self, reply: Json) -> None:
        if "_scroll_id" in reply:
            with suppress(exceptions.OpenSearchException):  # it expires by itself
                self.client.clear_scroll(body={"scroll_id": [reply["_scroll_id"]]}, request_timeout=2)

    def values(self, index: str, query: Json, field: str, problems: list[str]) -> Iterator[str]:
        """Each value that the field has among the matching documents."""
        composite: Json = {"size": 5 * PAGE, "sources": [{field: {"terms": {"field": field}}}]}
        body = {"size": 0, "query": query, "aggs": {"values": {"composite": composite}}}
        while buckets := self.search(index, body, problems)["aggregations"]["values"]["buckets"]:
            yield from (bucket["key"][field] for bucket in buckets)
            composite["after"] = buckets[-1]["key"]

    def refresh(self, index: str) -> None:
        """Makes all that was written visible to searches."""

        def attempt() -> None:
            if self.client.indices.refresh(index=index)["_shards"]["failed"]:
                raise UnavailableError("some shards could not be refreshed; check the cluster's health")

        self.persist(attempt)

    def close(self) -> None:
        self.client.close()


def _verifying(ca_file: str | None) -> ssl.SSLContext:
    """Trusts the system's authorities, or else only those in the file."""
    try:
        return ssl.create_default_context(cafile=ca_file and os.path.expanduser(ca_file))
    except OSError as error:
        raise Bm25Error(f"cannot use {ca_file} as a CA's certificate in PEM form: {error.strerror}") from None
