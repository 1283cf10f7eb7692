"""A stock list, as HTML forms, as a JSON API or as GraphQL, with the traits that break a replay of requests."""

import json
from html import escape

from aiohttp import web

from support.server import Server, html, redirect

PROGRAM = """
def open_plant(page, name):
    page.get_by_role("searchbox").fill(name)
    page.keyboard.press("Enter")
    find(page, name).click()

def run(page, name, count: int):
    open_plant(page, name)
    page.get_by_label("Count").fill(str(count))
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, name, count: int):
    open_plant(page, name)
    return holds(page.get_by_label("Count"), count)
"""
# It counts by a selector, which no recipe can stand in for, so it runs on pages with no scripts.
COUNTING_PROGRAM = PROGRAM.replace(
    "    find(page, name).click()",
    '    page.locator("tbody tr").count()\n    find(page, name).click()',
)
_NAMES = ("Ash", "Birch", "Elm", "Elm Weeping", "Fig", "Holly", "Ivy")
_SEARCH = "<form id=search><input type=search name=q aria-label=Search></form>"
_SINGLE_PAGE = """<h1 id=title>Plants</h1>%s<div id=view></div><script>
const call = %s;
search.onsubmit = async (event) => {
  event.preventDefault();
  const plants = await call("list", {q: search.q.value});
  view.innerHTML = "<table><thead><tr><th>Name<th>Bed<tbody>" + plants.map((plant) =>
    `<tr><td><a href="#/${plant.id}" onclick="show(${plant.id})">${plant.name}</a><td>${plant.bed}`).join("") + "</table>";
};
async function show(id) {
  const plant = await call("get", {id});
  title.textContent = plant.name;
  view.innerHTML = `<label>Count <input id=count value="${plant.count}"></label>
    <label>Note <input id=note value="${plant.note ?? ""}"></label><button id=save>Save</button>`;
  save.onclick = () => call("put", {id, plant: {...plant, count: Number(count.value), bulk: count.value > 500, note: note.value || undefined}});
}
</script>"""
_REST = """async (what, given) => {
  const headers = {"X-Token": document.cookie.match(/token=(\\w+)/)?.[1], "Content-Type": "application/json"};
  const url = what === "list" ? "/api/plants?q=" + encodeURIComponent(given.q) : "/api/plants/" + given.id;
  return (await fetch(url, what === "put" ? {method: "PUT", headers, body: JSON.stringify(given.plant)} : {})).json();
}"""
_GRAPHQL = """async (what, variables) => {
  const query = `${what === "put" ? "mutation" : "query"} { ${what} { id } }`;
  const headers = {"X-Token": document.cookie.match(/token=(\\w+)/)?.[1], "Content-Type": "application/json"};
  return (await (await fetch("/graphql", {method: "POST", headers, body: JSON.stringify({query, variables})})).json()).data;
}"""


class Stock(Server):
    def __init__(self, kind):
        super().__init__()
        self.kind, self.token = kind, 0
        self.reset()

    def reset(self):
        self.plants = {
            number: {
                "id": number,
                "name": name,
                "count": 10 + number,
                "bed": f"Bed {name[0]}",
                "hardy": True,
                "bulk": False,
            }
            for number, name in enumerate(_NAMES, 21)
        }
        self.saved, self.extra, self.fault, self.refusals = [], "", "", []
        self.received.clear()

    def named(self, name):
        return next(plant for plant in self.plants.values() if plant["name"] == name)

    def answer(self, request):
        if self.refusals:
            return self.refusals.pop()
        if self.fault == "signed out":
            return "<h1>Sign in</h1><form method=post><input name=user><input type=password name=pw></form>"
        if self.kind == "form":
            return self._page(request)
        if request.path == "/":
            reply = html(_SINGLE_PAGE % (_SEARCH, _REST if self.kind == "rest" else _GRAPHQL))
            reply.set_cookie("token", self._new_token())
            return reply
        return self._graphql(request) if self.kind == "graphql" else self._rest(request)

    def _new_token(self):
        """Only the last one is good."""
        self.token += 1
        return f"k{self.token * 7919:012}"

    def _is_current(self, token):
        return token == f"k{self.token * 7919:012}"

    def _found(self, query):
        return [plant for plant in self.plants.values() if query.lower() in plant["name"].lower()]

    def _save(self, number, plant):
        self.saved.append(plant["name"])
        self.plants[number] = plant | ({"bed": ""} if self.fault == "blanks" else {})
        if self.fault == "doubles":
            self.plants[99] = plant | {"id": 99}
        return self.plants[number]

    def _page(self, request):
        if request.path == "/":
            rows = "".join(
                f"<tr><td><a href=/plants/{plant['id']}>{escape(plant['name'])}</a><td>{plant['bed']}"
                for plant in (self._found(request.query["q"]) if "q" in request.query else ())
            )
            return f"<h1>Plants</h1>{_SEARCH}<table><thead><tr><th>Name<th>Bed<tbody>{rows}</table>"
        plant, form, error = self.plants[int(request.path.rpartition("/")[2])], request.form, ""
        if request.method == "POST" and not self._is_current(form["token"]):
            return html("The token is old.", 403)
        if request.method == "POST" and int(form["count"]) < 9000:
            fields = {
                "count": int(form["count"]),
                "hardy": "hardy" in form,
                "bulk": form["bulk"] == "true",
            }
            self._save(plant["id"], plant | {"name": form["name"], "bed": form["bed"]} | fields)
            return redirect("/")
        if request.method == "POST":
            error = "<p class=error>That is too many.</p>"
        return f"""<h1>{escape(plant["name"])}</h1>{error}<form method=post>
            <input type=hidden name=token value={self._new_token()}><input type=hidden name=bulk value=false>
            <label>Name <input name=name value="{escape(plant["name"])}"></label>
            <label>Count <input name=count value={plant["count"]} maxlength=4></label>
            <label>Bed <input name=bed value="{plant["bed"]}"></label>
            <label>Hardy <input type=checkbox name=hardy {"checked" * plant["hardy"]}></label>
            {self.extra}<button>Save</button></form>"""

    def _rest(self, request):
        if request.path == "/api/plants":
            return web.json_response(self._found(request.query["q"]))
        number = int(request.path.rpartition("/")[2])
        if request.method == "GET":
            return web.json_response(self.plants[number])
        if not self._is_current(request.headers["X-Token"]):
            return web.json_response({}, status=403)
        return web.json_response(self._save(number, json.loads(request.body)))

    def _graphql(self, request):
        call = json.loads(request.body)
        given = call["variables"]
        if not self._is_current(request.headers["X-Token"]):
            return web.json_response({}, status=403)
        if call["query"].startswith("mutation"):
            return web.json_response({"data": self._save(given["id"], given["plant"])})
        return web.json_response(
            {"data": self._found(given["q"]) if "q" in given else self.plants[given["id"]]}
        )
