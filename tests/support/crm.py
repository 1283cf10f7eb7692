"""A small CRM that always says "Saved", and can be made to save wrongly."""

import re
from html import escape

from aiohttp import web

from support.server import Server, html, redirect

# Where a save lands: on the record, on the list, or nowhere, with a banner or with a reload.
STYLES = ("record", "list", "banner", "reload")
LABELS = {
    "name": "Name",
    "email": "Email",
    "city": "City",
    "grade": "Grade",
    "limit": "Credit limit",
    "appointment": "Appointment",
    "notes": "Notes",
}
_NAMES = (
    "Apex Dental",
    "Cedar Tools",
    "Delta Print",
    "Elm Bakery",
    "Harbor Books",
    "Union Hardware",
)
_CITIES = ("Leeds", "York", "Bath")
_BY_SCRIPT = """<script>for (const form of document.forms) form.onsubmit = async (event) => {
  event.preventDefault();
  await fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))});
  %s
}</script>"""
_AFTER_FETCH = {
    "banner": "document.querySelector('[role=status]').textContent = 'Saved';",
    "reload": "location = '/customers?saved=1';",
}

PROGRAMS = {
    "create": """
def run(page, name, email, city):
    page.goto("/customers")
    page.get_by_role("link", name="New customer").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Email").fill(email)
    page.get_by_label("City").fill(city)
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, name):
    page.goto("/customers")
    return page.get_by_role("link", name=name, exact=True).count() > 0
""",
    "edit": """
def open_form(page, name):
    page.goto("/customers")
    page.get_by_role("link", name=name, exact=True).first.click()
    if page.get_by_role("link", name="Edit").count():
        page.get_by_role("link", name="Edit").click()

def run(page, name, label, value):
    open_form(page, name)
    page.get_by_label(label).fill(value)
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, name, label, value):
    open_form(page, name)
    return page.get_by_label(label).input_value() == value
""",
    "delete": """
def run(page, name):
    page.goto("/customers")
    page.get_by_role("link", name=name, exact=True).click()
    with commit():
        page.get_by_role("button", name="Delete").click()

def check(page, name):
    page.goto("/customers")
    return page.get_by_role("link", name=name, exact=True).count() == 0
""",
}


class Crm(Server):
    def __init__(self, style="list"):
        super().__init__()
        self.style = style
        self.reset()

    def reset(self, fault=""):
        self.fault = fault
        self.customers = {
            number: {
                "name": name,
                "email": f"jo.ann@{name.split()[0].lower()}.example",
                "city": _CITIES[number % 3],
                "grade": "A+",
                "limit": str(100 * number),
                "appointment": "2027-03-05 10:00",
                "notes": "Pays on time",
            }
            for number, name in enumerate(_NAMES, 1)
        }
        self.received.clear()

    def named(self, name):
        return [customer for customer in self.customers.values() if customer["name"] == name]

    def answer(self, request):
        found = re.fullmatch(r"/customers/(\d+|new)(/edit|/delete)?", request.path)
        if request.path == "/":
            return self._page("Home", "<p>Welcome.", request)
        if request.path == "/customers":
            return self._list(request)
        number = int(found[1]) if found and found[1] != "new" else None
        if not found or (number and number not in self.customers):
            return html("<h1>Not found</h1>", 404)
        if request.method == "POST":
            return self._post(request.form, number, found[2] == "/delete")
        if number and not found[2] and self.style in ("record", "reload"):
            return self._details(request, number)
        return self._form(request, number)

    def _page(self, title, body, request):
        script = _BY_SCRIPT % _AFTER_FETCH[self.style] if self.style in _AFTER_FETCH else ""
        return (
            f"<title>{escape(title)}</title><nav><a href=/customers>Customers</a></nav><main>"
            f"<h1>{escape(title)}</h1><p role=status>{'Saved' * ('saved' in request.query)}</p>"
            f"{body}</main>{script}"
        )

    def _list(self, request):
        rows = "".join(
            f"<tr><td><a href=/customers/{number}>{escape(customer['name'])}</a>"
            f"<td>{escape(customer['city'])}<td>{escape(customer['limit'])}"
            for number, customer in self.customers.items()
        )
        table = f"<table><thead><tr><th>Name<th>City<th>Credit limit<tbody>{rows}</table>"
        return self._page("Customers", f"<a href=/customers/new>New customer</a>{table}", request)

    def _details(self, request, number):
        customer = self.customers[number]
        pairs = "".join(f"<dt>{LABELS[key]}<dd>{escape(text)}" for key, text in customer.items())
        body = f"<dl>{pairs}</dl><a href=/customers/{number}/edit>Edit</a>{_removal(number)}"
        return self._page(customer["name"], body, request)

    def _form(self, request, number):
        customer = self.customers[number] if number else dict.fromkeys(LABELS, "")
        fields = "".join(
            f'<p><label>{LABELS[key]} <input name={key} value="{escape(text)}"></label>'
            for key, text in customer.items()
        )
        action = f"/customers/{number or 'new'}"
        body = f"<form method=post action={action}>{fields}<button>Save</button></form>"
        title = customer["name"] if number else "New customer"
        return self._page(title, body + (_removal(number) if number else ""), request)

    def _post(self, form, number, deletes):
        if deletes:
            self._delete(number)
        elif number:
            self._edit(number, form)
        else:
            number = self._create(form)
        if self.style in _AFTER_FETCH:
            return web.json_response({"ok": True})
        is_shown = self.style == "record" and number in self.customers
        return redirect(f"/customers/{number}?saved=1" if is_shown else "/customers?saved=1")

    def _add(self, customer):
        self.customers[number := max(self.customers) + 1] = dict(customer)
        return number

    def _create(self, form):
        if self.fault == "nothing":
            return None
        if self.fault == "over another":
            self.customers[2] = form
            return 2
        if self.fault == "twice":
            self._add(form)
        email = {"blanked": "", "cut": form["email"][:8]}.get(self.fault, form["email"])
        return self._add(form | {"email": email})

    def _edit(self, number, form):
        customer = self.customers[number]
        changed = {key: text for key, text in form.items() if customer[key] != text}
        if self.fault in ("elsewhere", "also elsewhere"):
            self.customers[2] |= changed
        if self.fault not in ("nothing", "elsewhere"):
            customer |= dict.fromkeys(changed, "") if self.fault == "blanked" else changed
        if self.fault == "another blanked":
            customer["notes"] = ""
        if self.fault == "twice":
            self._add(customer)

    def _delete(self, number):
        if self.fault != "nothing":
            del self.customers[number]
        if self.fault == "another too":
            del self.customers[2]


def _removal(number):
    return f"<form method=post action=/customers/{number}/delete><button>Delete</button></form>"
