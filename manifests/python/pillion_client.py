"""Leases, the stage and the status of a running `pillion proxy`. One file, with no dependencies.

proxy = Pillion("http://127.0.0.1:9222/t/<token>")
with proxy.lease("https://example.com", ttl_s=60) as tab:
    ...  # speak CDP on tab.ws_url, or give tab.browser_ws_url to Playwright
    proxy.stage(tab)
"""

from __future__ import annotations

import json
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypedDict, cast

if TYPE_CHECKING:
    from typing import Self

# The token must not go by way of an HTTP proxy that the environment names.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_PATIENCE_S = 90.0


class PillionError(Exception):
    """A refusal. `code` is one of pillion's error codes, such as `ORIGIN_BLOCKED`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class ClientStatus(TypedDict):
    name: str
    tabs: int
    state: str


class LeaseStatus(TypedDict):
    expires_at: str
    state: str


class Status(TypedDict):
    version: str
    pid: int
    clients: list[ClientStatus]
    leases: list[LeaseStatus]


@dataclass
class Lease:
    """A tab that nobody else can see. As a context manager, it is released at the end."""

    id: str
    target_id: str
    expires_at: str
    ws_url: str = field(repr=False)
    browser_ws_url: str = field(repr=False)
    _proxy: Pillion = field(repr=False)

    def renew(self, ttl_s: float | None = None) -> None:
        """Makes it last `ttl_s` from now, or as long as it was last given."""
        self.expires_at = self._proxy._ask("POST", f"/leases/{self.id}/renew", {"ttl_s": ttl_s})["expires_at"]

    def release(self) -> None:
        """Closes the tab, unless the user is driving it. A lease that has ended already is no error."""
        try:
            self._proxy._ask("DELETE", f"/leases/{self.id}")
        except PillionError as error:
            if error.code != "NO_SUCH_TAB":
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Pillion:
    def __init__(self, url: str) -> None:
        """`url` is the first line that `pillion proxy` prints."""
        self._url = url.strip().rstrip("/")

    def lease(self, url: str = "about:blank", ttl_s: float = 300) -> Lease:
        """Opens `url` in a background tab of its own."""
        answer = self._ask("POST", "/leases", {"url": url, "ttl_s": ttl_s})
        return Lease(
            answer["id"], answer["target_id"], answer["expires_at"], answer["ws_url"], answer["browser_ws_url"], self
        )

    def stage(self, lease: Lease, hold_s: float = 5, wait_s: float = 60) -> None:
        """Returns once the lease's tab is in front. No other takes its place for `hold_s`."""
        self._ask("POST", "/stage", {"lease": lease.id, "hold_s": hold_s, "wait_s": wait_s}, wait_s)

    def show(self, url: str, hold_s: float = 5, wait_s: float = 60) -> None:
        """As `stage`, for a new tab that is then the user's."""
        self._ask("POST", "/stage", {"url": url, "hold_s": hold_s, "wait_s": wait_s}, wait_s)

    def status(self) -> Status:
        return cast(Status, self._ask("GET", "/status"))

    def _ask(self, method: str, path: str, body: dict[str, Any] | None = None, wait_s: float = 0) -> dict[str, Any]:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, {"Content-Type": "application/json"}, method=method)
        try:
            with _DIRECT.open(request, timeout=_PATIENCE_S + wait_s) as response:
                return cast("dict[str, Any]", json.load(response))
        except urllib.error.HTTPError as error:
            try:
                refusal = json.load(error)
                raise PillionError(refusal["code"], refusal["message"]) from None
            except (ValueError, KeyError, TypeError):
                raise PillionError("BROWSER_UNAVAILABLE", f"HTTP {error.code}. Is that pillion's proxy?") from None
        except OSError as error:
            raise PillionError(
                "BROWSER_UNAVAILABLE", f"The proxy did not answer ({error}). Run `pillion proxy`."
            ) from None
