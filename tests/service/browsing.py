"""Works the web page by keyboard alone, and audits each screen."""

from playwright.sync_api import expect

PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1200, "height": 800}
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=90_000)


class Operator:
    """`faults` has the page's errors and dialogs, and its requests to anywhere but the service."""

    def __init__(self, page):
        self.page, self.faults, self._url = page, [], ""
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        page.on("request", self._check)

    def _check(self, request):
        if not request.url.removeprefix("blob:").startswith(self._url):
            self.faults.append(request.url)

    def open(self, api, path="", token=True):
        self._url = api.url
        self.page.goto(f"{api.url}/#token={api.token}" if token else api.url)
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        if path:
            self.page.goto(f"{api.url}/#/{path}")

    def reach(self, control):
        """By Tab. A control that is drawn anew meanwhile is found again."""
        expect(self.page.get_by_role("main")).not_to_have_attribute("aria-busy", "true")
        expect(control).to_be_visible()
        for _ in range(150):
            if control.evaluate("el => el === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {control}.")

    def press(self, name, role="button", within=None):
        self.reach((within or self.page).get_by_role(role, name=name).first)
        self.page.keyboard.press("Enter")

    def go(self, section):
        self.press(section, "link", self.page.get_by_role("navigation"))
        self.shows_heading(section)

    def unfold(self, title):
        self.reach(self.page.locator("summary", has_text=title).first)
        self.page.keyboard.press("Enter")

    def type(self, label, text):
        """Into a list of options too, where it chooses the one that begins so."""
        self.reach(self.page.get_by_label(label).first)
        if self.page.evaluate("document.activeElement.localName") != "select":
            self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def upload(self, path):
        with self.page.expect_file_chooser() as chosen:
            self.reach(self.page.get_by_label("File", exact=True))
            self.page.keyboard.press("Space")
        chosen.value.set_files(path)

    def download(self, name, within=None):
        with self.page.expect_download() as saved:
            self.press(name, within=within)
        return saved.value.suggested_filename, saved.value.path().read_text("utf-8-sig")

    def shows(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def shows_heading(self, text):
        expect(self.page.get_by_role("heading", name=text).first).to_be_visible()

    def audit(self, name):
        """The screen fits and has no fault that axe-core finds: on a phone, and wide and dark."""
        from axe_playwright_python.sync_playwright import Axe

        for size, scheme in ((DESKTOP, "dark"), (PHONE, "light")):
            self.page.set_viewport_size(size)
            self.page.emulate_media(color_scheme=scheme)
            assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
            found = Axe().run(self.page)
            assert found.violations_count == 0, f"{name}: {found.generate_report()}"
