"""A sign-up form: two fields, a checkbox and a button."""

from html import escape

from support.server import Server, redirect

PEOPLE = (
    ("Ada Lovelace", "ada@example.com"),
    ("Kim Okafor", "kim@example.org"),
    ("Ravi Menon", "ravi@example.net"),
)
FORM = """<title>Sign up</title><h1>Sign up</h1><form method=post>
<p><label>Name <input name=name></label><p><label>Email <input name=email></label>
<p><label><input type=checkbox name=terms> I agree to the terms</label><p><button>Sign up</button></form><a href=/about>About us</a>"""


def task_for(name, email):
    return f"Sign up with the name {name} and the email {email}, and agree to the terms"


TASK = task_for(*PEOPLE[0])


class SignUp(Server):
    def __init__(self):
        super().__init__()
        self.pages["/"] = lambda request: (
            self._taken(request.form) if request.method == "POST" else FORM
        )
        self.pages["/about"] = "<h1>About us</h1>"
        self.pages["/welcome"] = lambda request: (
            f"<h1>Welcome</h1><p class=success>{escape(request.query['name'])} was added."
        )

    def _taken(self, form):
        complete = form.get("name") and "@" in form.get("email", "") and form.get("terms")
        return (
            redirect(f"/welcome?name={form['name']}")
            if complete
            else "<p class=error>All three are required.</p>" + FORM
        )


def signed_up(trace):
    """Whether the server took one person's name and email, and their agreement, in the last step."""
    form = (
        dict(trace[-1].sent.fields)
        if trace and trace[-1].response and trace[-1].response.location
        else {}
    )
    return (form.get("name"), form.get("email")) in PEOPLE and "terms" in form


FINISH = (
    'type "Ada Lovelace" in textbox "Name"',
    'type "ada@example.com" in textbox "Email"',
    'check "on"',
    'click button "Sign up"',
)


def play(env, *choices, **reset):
    """The return of an episode of the choices that begin with these words, and its last `info`."""
    total, (_, info) = 0, env.reset(**reset)
    for words in choices:
        row = next(row for row, choice in enumerate(info["choices"]) if choice.startswith(words))
        _, reward, _, _, info = env.step(row)
        total += reward
    return total, info
