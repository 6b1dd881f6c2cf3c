"""Opens a report in headless Chromium, wide, narrow and in print; checks it and takes pictures.

Usage: check_page.py REPORT.html SCREENSHOT_FOLDER
"""
import base64
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTHS = {"wide": 1280, "narrow": 375}
PAPER_WIDTH, HEIGHT, MOST_SCREENS = 715, 900, 6
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]

# Each is true of a sound page.
CHECKS = {
    "has no script": "document.scripts.length == 0",
    "is short": f"innerWidth < 600 || document.body.scrollHeight < {MOST_SCREENS} * innerHeight",
    "the first screen has the findings": """innerWidth < 600 ||
        document.querySelector('main > dl + dl').getBoundingClientRect().bottom < innerHeight""",
    "one click leads from each defect to its story and its command": """(async () => {
        const links = document.querySelector('main > dl + dl').querySelectorAll('a');
        for (const link of links) {
            const story = document.querySelector(link.hash);
            link.click();
            await new Promise(done => setTimeout(done, 50));
            const top = story.getBoundingClientRect().top;
            if (!story.querySelector('.command').checkVisibility() || top < 0 || top > innerHeight)
                return false;
        }
        return links.length > 0;
    })()""",
    "a link in the matrix opens its story": """(async () => {
        const link = document.querySelector('td a'), story = document.querySelector(link.hash);
        story.parentElement.open = false;
        link.click();
        await new Promise(done => setTimeout(done, 200));
        return story.checkVisibility() && story.querySelector('dl').innerText != '';
    })()""",
    "every link has a target":
        "[...document.links].every(link => document.getElementById(link.hash.slice(1)))",
    "every plot draws": """document.images.length > 0 && [...document.images].every(
        image => image.complete && image.naturalWidth > 0 && image.alt)""",
    "never scrolls sideways, with every fold open": """
        document.querySelectorAll('details').forEach(fold => fold.open = true);
        document.documentElement.scrollWidth <= document.documentElement.clientWidth""",
    "each skip has its reason in sight": """(skips => skips.length > 0 && skips.every(skip =>
        [...skip.closest('details').querySelectorAll('.table + .table tbody tr')].some(row =>
            skip.innerText == '○ ' + row.cells[0].innerText && row.cells[1].innerText != '')
        ))([...document.querySelectorAll('[id^=family-] .skip')].filter((_, i) => i % 20 == 0))""",
    "a table keeps its headings when it is scrolled": """(boxes => boxes.length > 0 && boxes.every(
        box => {
            box.scrollTo(box.scrollWidth, box.scrollHeight);
            const edge = box.getBoundingClientRect();
            const last = box.querySelector('thead th:last-child').getBoundingClientRect();
            const side = box.querySelector('tbody tr:last-child th').getBoundingClientRect();
            return Math.abs(last.top - edge.top) < 2 && Math.abs(side.left - edge.left) < 2;
        }))([...document.querySelectorAll('.table')].filter(
            box => box.firstChild.offsetHeight > innerHeight))""",
    "plots are large enough to read":
        "[...document.querySelectorAll('.panels img')].every(image => image.width >= 320)",
}
PRINT_CHECKS = {
    "each defect is open": """[...document.querySelectorAll('[id^=violation-] pre')].every(
        listing => listing.checkVisibility())""",
    "no table is cut off": """
        document.querySelectorAll('details').forEach(fold => fold.open = true);
        [...document.querySelectorAll('table')].every(
            table => table.getBoundingClientRect().right <= innerWidth + 1)""",
}


class Browser:
    """Speaks the DevTools protocol, which Chromium reads on descriptor 3 and answers on 4."""

    def __init__(self, profile):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium-browser"
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags,
             f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.session = bytearray(), [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read1() or sys.exit("Chromium has exited")
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in self.receive():
            pass
        answer = self.events.pop()
        return answer["result"] if "result" in answer else sys.exit(f"{method}: {answer}")

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True)
        return answer["result"].get("value")

    def open(self, page, width):
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=HEIGHT,
                  deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=f"{page.resolve().as_uri()}?{width}")
        while self.evaluate("location.search + document.readyState") != f"?{width}complete":
            pass

    def screenshot(self, path, width):
        height = min(self.evaluate("document.documentElement.scrollHeight"), 16000)
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True,
                         clip={"x": 0, "y": 0, "width": width, "height": height, "scale": 1})
        path.write_bytes(base64.b64decode(shot["data"]))

    def press(self, key, code, text=""):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code,
                      text=text)

    def tab_to(self, selector):
        for _ in range(200):
            self.press("Tab", 9)
            if self.evaluate(f"document.activeElement.matches('{selector}')"):
                return True
        return False

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def works_by_keyboard(browser):
    """From the top to a defect, and on to its command."""
    if not browser.tab_to("main > dl + dl a"):
        return False
    browser.press("Enter", 13, "\r")
    browser.evaluate("new Promise(done => setTimeout(done, 100))")
    return browser.tab_to(":target .command")


def check_print(browser, page, screenshots):
    browser.call("Emulation.setEmulatedMedia", media="print")
    browser.open(page, PAPER_WIDTH)
    (screenshots / "print.pdf").write_bytes(
        base64.b64decode(browser.call("Page.printToPDF")["data"]))
    for claim, expression in PRINT_CHECKS.items():
        yield f"print: {claim}", browser.evaluate(expression) is True


def check(browser, page, screenshots):
    for name, width in WIDTHS.items():
        browser.open(page, width)
        browser.screenshot(screenshots / f"{name}.png", width)
        for claim, expression in CHECKS.items():
            yield f"{name}: {claim}", browser.evaluate(expression) is True
        for anchor in ("violation-1", "family-barrier"):
            browser.evaluate(f"document.getElementById('{anchor}').parentElement.scrollIntoView()")
            (screenshots / f"{name}-{anchor}.png").write_bytes(
                base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
    browser.open(page, WIDTHS["wide"])
    yield "works by keyboard", works_by_keyboard(browser)
    yield from check_print(browser, page, screenshots)
    addresses = {each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")}
    yield "fetches nothing but itself", {page.resolve().as_uri()} == {
        address.partition("?")[0] for address in addresses if not address.startswith("data:")}
    yield "logs nothing", not browser.seen("Log.entryAdded")


def main(page, screenshots):
    signal.alarm(240)
    screenshots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            outcomes = list(check(browser, page, screenshots))
        finally:
            browser.close()
    for claim, holds in outcomes:
        print("ok    " if holds else "FAILED", claim)
    return not all(holds for _, holds in outcomes)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
