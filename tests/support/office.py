"""A small back office with its data in memory. A `Look` changes its markup as a redesign would."""

import random
import re
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

from support.server import Server, html, redirect

NAMES = """Alder Cycles, Aspen Foods, Birch Legal, Birch Legal Services, Cedar Tools, Dune Travel, Elm Bakery, Fern Studio,
Gorse Motors, Hazel Print, Ivy Clinic, Juniper Books, Kelp Marine, Larch Homes, Maple Dairy, Nettle Farm"""
REGIONS = ("North", "South", "West")
PAGE_SIZE = 6
CHANGES = ("ids", "classes", "order", "wrappers", "labels", "paths")
_REWORDED = {
    "Customers": ("Clients", "Our customers", "Accounts"),
    "Invoices": ("Bills", "Billing", "All invoices"),
    "Credit limit": ("Credit ceiling", "Maximum credit", "Spending cap"),
    "Deposit": ("Down payment", "Deposit held"),
    "Phone": ("Telephone", "Phone number", "Contact number"),
    "Region": ("Sales region", "Area"),
    "Newsletter": ("Gets the newsletter", "Mailing list"),
    "Save": ("Update", "Save changes", "Apply"),
    "Search": ("Find", "Filter"),
    "Delete": ("Remove", "Delete permanently"),
    "Archive": ("Archive it", "Archive customer"),
    "New invoice": ("Add invoice", "Create an invoice"),
    "Number": ("Invoice number", "Reference"),
    "Amount": ("Total", "Sum"),
    "Create": ("Save", "Submit"),
}


@dataclass(frozen=True)
class Look:
    changes: tuple = ()
    seed: int = 0

    def _random(self, key):
        return random.Random(f"{self.seed} {key}")

    def word(self, text):
        return (
            self._random(text).choice(_REWORDED[text])
            if "labels" in self.changes and text in _REWORDED
            else text
        )

    def marks(self, name):
        token = "".join(self._random(name).choices("ghkmnpqrstvwxz", k=6))
        return f'id="{token if "ids" in self.changes else name}" class="{token if "classes" in self.changes else "control"}"'

    def arranged(self, parts, key):
        parts = [
            f"<div><span>{part}</span></div>" if "wrappers" in self.changes else part
            for part in parts
        ]
        return "".join(self.ordered(parts, key))

    def ordered(self, parts, key):
        return self._random(key).sample(parts, len(parts)) if "order" in self.changes else parts

    @property
    def prefix(self):
        return (
            self._random("paths").choice(["/app", "/office", "/backend/crm"])
            if "paths" in self.changes
            else ""
        )


class Office(Server):
    def __init__(self, count=None):
        super().__init__()
        self.look, self.needs_cookie, self.fails_with, self.forgets = Look(), False, None, False
        self.reset(count)

    def reset(self, count=None):
        names = [name.strip() for name in NAMES.split(",")]
        names += [f"Firm {n:04}" for n in range((count or 0) - len(names))]
        self.customers = {
            n: {
                "name": name,
                "phone": f"555-01{n:02}",
                "credit_limit": str(1000 + 100 * n),
                "deposit": "50",
            }
            | {"region": REGIONS[n % 3], "newsletter": "on", "archived": ""}
            for n, name in enumerate(names, 1)
        }
        self.invoices = [{"number": "A-100", "customer": "1", "amount": "80", "due": "2030-01-05"}]
        self.users = {"ada": "old"}
        self.received.clear()

    def customer(self, name):
        return next((each for each in self.customers.values() if each["name"] == name), None)

    def facts(self):
        rows = [
            *self.customers.values(),
            *self.invoices,
            *({"user": name, "password": word} for name, word in self.users.items()),
        ]
        return {tuple(sorted(row.items())) for row in rows}

    def answer(self, request):
        if self.needs_cookie and request.cookies.get("session") != "fresh":
            return "<h1>Sign in</h1><form method=post><input name=user><input type=password name=pw><button>Sign in</button></form>"
        if request.path in self.pages:
            return super().answer(request)
        if request.method == "POST" and self.fails_with:
            return html("<h1>Trouble</h1>", self.fails_with)
        if request.path == "/":
            return self._page("Back office", "<p>Choose a section.")
        found = re.fullmatch(
            rf"{self.look.prefix}/(customers|invoices|users)(?:/(\d+))?(?:/(\w+))?", request.path
        )
        if not found or (found[2] and int(found[2]) not in self.customers):
            return html("<h1>Not found</h1>", 404)
        section, number, verb = found.groups()
        return (
            getattr(self, f"_{verb or 'edit'}")(request, int(number))
            if number
            else getattr(self, f"_{section}")(request, verb)
        )

    def _at(self, path, **query):
        return self.look.prefix + path + (f"?{urlencode(query)}" if query else "")

    def _link(self, label, path, name=""):
        return f'<a {self.look.marks(name) if name else ""} href="{escape(path)}">{escape(self.look.word(label))}</a> '

    def _page(self, title, body, request=None):
        links = [
            self._link(name.title(), self._at(f"/{name}"), name)
            for name in ("customers", "invoices", "users")
        ]
        notice = (
            f"<p role=status>{escape(request.query['said'])}</p>"
            if request and "said" in request.query
            else ""
        )
        title = escape(self.look.word(title))
        return f"<title>{title}</title><nav>{self.look.arranged(links, 'nav')}</nav><main><h1>{title}</h1>{notice}{body}</main>"

    def _field(self, label, name, value="", kind="text", options=None):
        marks = f'{self.look.marks(name)} name="{name}"'
        if options:
            listed = "".join(
                f'<option value="{key}" {"selected" * (key == value)}>{escape(text)}'
                for key, text in options.items()
            )
            control = f"<select {marks}>{listed}</select>"
        elif kind == "checkbox":
            control = f'<input {marks} type="checkbox" {"checked" * bool(value)}>'
        else:
            control = f'<input {marks} type="{kind}" value="{escape(value)}">'
        return f"<p><label>{self.look.word(label)} {control}</label></p>"

    def _form(self, fields, button, action=""):
        send = f"<button {self.look.marks(button.lower())}>{self.look.word(button)}</button>"
        return f'<form method="post" action="{action}">{self.look.arranged(fields, button)}{send}</form>'

    def _table(self, headers, rows):
        order = [0, *self.look.ordered(list(range(1, len(headers))), "columns")]
        head = "".join(f"<th>{self.look.word(headers[at])}" for at in order)
        body = "".join("<tr>" + "".join(f"<td>{row[at]}" for at in order) for row in rows)
        return self.look.arranged([f"<table><thead><tr>{head}<tbody>{body}</table>"], "table")

    def _customers(self, request, _):
        wanted, region, start = (
            request.query.get("q", ""),
            request.query.get("region", ""),
            int(request.query.get("from", 0)),
        )
        found = [
            (n, each)
            for n, each in self.customers.items()
            if wanted.lower() in each["name"].lower() and not each["archived"]
        ]
        found = [(n, each) for n, each in found if region in ("", each["region"])]
        rows = [
            (
                self._link(each["name"], self._at(f"/customers/{n}")),
                each["phone"],
                each["region"],
                each["credit_limit"],
            )
            for n, each in found[start : start + PAGE_SIZE]
        ]
        word = self.look.word("Search")
        box = f'<input {self.look.marks("search")} name="q" aria-label="{word}" value="{escape(wanted)}">'
        filters = "".join(self._link(name, self._at("/customers", region=name)) for name in REGIONS)
        more = self._link(
            "Next", self._at("/customers", q=wanted, region=region, **{"from": start + PAGE_SIZE})
        )
        table = self._table(("Name", "Phone", "Region", "Credit limit"), rows)
        body = f'<form action="{self._at("/customers")}">{box}<button>{word}</button></form><p>{filters}</p>{table}'
        return self._page("Customers", body + more * (start + PAGE_SIZE < len(found)), request)

    def _edit(self, request, number):
        customer, error = self.customers[number], ""
        if request.method == "POST":
            form = {"newsletter": ""} | request.form
            if float(form["credit_limit"]) <= 50_000:
                customer |= {} if self.forgets else form
                return redirect(
                    self._at(
                        "/customers",
                        **({} if self.forgets else {"q": form["name"], "said": "Saved."}),
                    )
                )
            customer, error = (
                customer | form,
                "<p class=error>The limit must be at most 50,000.</p>",
            )
        fields = [
            self._field("Name", "name", customer["name"]),
            self._field("Phone", "phone", customer["phone"]),
            self._field("Credit limit", "credit_limit", customer["credit_limit"]),
            self._field("Deposit", "deposit", customer["deposit"]),
            self._field(
                "Region", "region", customer["region"], options={name: name for name in REGIONS}
            ),
            self._field("Newsletter", "newsletter", customer["newsletter"], "checkbox"),
        ]
        forms = [
            self._form(fields, "Save"),
            *(
                self._form([], verb, self._at(f"/customers/{number}/{verb.lower()}"))
                for verb in ("Archive", "Delete")
            ),
        ]
        return self._page(customer["name"], error + "".join(self.look.ordered(forms, "forms")))

    def _archive(self, request, number):
        self.customers[number]["archived"] = "yes"
        return redirect(self._at("/customers", said="The customer was archived successfully."))

    def _delete(self, request, number):
        del self.customers[number]
        return redirect(self._at("/customers", said="The customer was deleted."))

    def _invoices(self, request, verb):
        names = {"": "Choose…"} | {str(n): each["name"] for n, each in self.customers.items()}
        if request.method == "POST":
            self.invoices.append(request.form)
            return redirect(self._at("/invoices"))
        if verb:
            fields = [
                self._field("Number", "number"),
                self._field("Customer", "customer", options=names),
            ]
            fields += [self._field("Amount", "amount"), self._field("Due", "due", kind="date")]
            return self._page("New invoice", self._form(fields, "Create"))
        rows = [
            [
                escape(text)
                for text in (
                    each["number"],
                    names.get(each["customer"], ""),
                    each["amount"],
                    each["due"],
                )
            ]
            for each in self.invoices
        ]
        table = self._table(("Number", "Customer", "Amount", "Due"), rows)
        return self._page(
            "Invoices", self._link("New invoice", self._at("/invoices/new"), "new") + table
        )

    def _users(self, request, verb):
        if request.method == "POST":
            self.users[request.form["username"]] = request.form["password"]
            return redirect(self._at("/users", said="The user was created."))
        if verb:
            fields = [
                self._field("Username", "username"),
                self._field("Password", "password", kind="password"),
            ]
            return self._page("New user", self._form(fields, "Create"))
        table = self._table(
            ("Username", "Status"), [(escape(name), "Active") for name in self.users]
        )
        return self._page(
            "Users", self._link("New user", self._at("/users/new"), "new") + table, request
        )
