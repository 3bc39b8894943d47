"""Who may ask: a browser on this machine that has the token, and only from our own pages."""

import secrets
from typing import Any

from tornado import web

from eigengrade.results import digest

HOSTS = ("127.0.0.1", "localhost", "[::1]")  # at any port, since a second marker's tunnel may use another
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guarded(web.RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request, token = self.request, self.settings["token"]
        cookie, own = f"eigengrade-{digest(token)}", f"http://{request.host}"  # cookies are shared between ports
        origin = request.headers.get("Origin", own if request.method == "GET" else "")
        if request.host_name not in HOSTS or origin != own:
            self.refuse(403, "Requests from other hosts and sites are refused.")
        given = self.get_query_argument("token", "")
        if not secrets.compare_digest((given or self.get_cookie(cookie) or "").encode(), token.encode()):
            self.refuse(403, "Open the address that `eigengrade review` printed, with its token.")
        if given:
            self.set_cookie(cookie, token, httponly=True, samesite="Lax")
            self.set_cookie("eigengrade-browser", self.browser or secrets.token_hex(8), samesite="Lax")
            self.redirect("/")

    @property
    def browser(self) -> str:
        return self.get_cookie("eigengrade-browser") or ""

    def refuse(self, status: int, message: str) -> Any:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        raise web.Finish(message)


class Static(Guarded, web.StaticFileHandler):
    pass
