"""Pages opened in the real Chromium, with everything that they try to load or say on record."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from support.programs import axe_script
from support.project import need

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


@contextmanager
def chromium():
    """The browser on PATH. It takes a second to start, so share one within a module."""
    from playwright.sync_api import sync_playwright

    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        try:
            yield browser
        finally:
            browser.close()


class Visit:
    """A local file in a fresh context. Any other request is noted in `requests`, and never sent."""

    def __init__(self, browser, path, *, width=1280, height=900, **options):
        self.url = Path(path).resolve().as_uri()
        self.requests, self.errors, self.dialogs = [], [], []
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.route("**/*", self._route)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("dialog", lambda dialog: (self.dialogs.append(dialog.message), dialog.dismiss()))
        self.page.goto(self.url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def _route(self, route):
        if route.request.url.partition("#")[0] == self.url:
            route.continue_()
        else:
            self.requests.append(route.request.url)
            route.abort()

    def violations(self):
        """What axe-core finds against WCAG 2.2 AA and its own best practices, a line each."""
        self.page.evaluate(axe_script().read_text())
        options = {"runOnly": WCAG, "resultTypes": ["violations"], "preload": False}
        found = self.page.evaluate("options => axe.run(document, options).then(all => all.violations)", options)
        return [
            f"{rule['id']}: {node['html'][:120]}: {node['failureSummary']}" for rule in found for node in rule["nodes"]
        ]
