"""A sign-up form: two fields, a checkbox and a button."""

from html import escape

from support.server import Server, redirect

PEOPLE = (("Ada Lovelace", "ada@example.com"), ("Kim Okafor", "kim@example.org"), ("Ravi Menon", "ravi@example.net"))
FORM = """<title>Sign up</title><h1>Sign up</h1><form method=post>
<p><label>Name <input name=name></label><p><label>Email <input name=email></label>
<p><label><input type=checkbox name=terms> I agree to the terms</label><p><button>Sign up</button></form><a href=/about>About us</a>"""


def task_for(name, email):
    return f"Sign up with the name {name} and the email {email}, and agree to the terms"


TASK = task_for(*PEOPLE[0])


class SignUp(Server):
    def __init__(self):
        super().__init__()
        self.pages["/"] = lambda request: self._taken(request.form) if request.method == "POST" else FORM
        self.pages["/about"] = "<h1>About us</h1>"
        self.pages["/welcome"] = lambda request: f"<h1>Welcome</h1><p class=success>{escape(request.query['name'])} was added."

    def _taken(self, form):
        complete = form.get("name") and "@" in form.get("email", "") and form.get("terms")
        return redirect(f"/welcome?name={form['name']}") if complete else "<p class=error>All three are required.</p>" + FORM

    def signed_up(self, trace):
        """Whether the last step sent this server one person's name and email, and their agreement."""
        form = self.writes[-1].form if trace and trace[-1].sent else {}
        return (form.get("name"), form.get("email")) in PEOPLE and "terms" in form
