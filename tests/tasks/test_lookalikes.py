"""What looks like a task's button, its proof or the end of its list, and is not."""

from aiohttp import web

import trodden

HOME = (
    "<title>Orders</title><h1>Orders</h1><table><tr><th>Order<th>Town<tr><td><a href=/orders/7>Garden Bench</a><td>Leeds</table>"
)


def test_the_cancel_beside_save_cancels_no_record(other, home):
    other.pages["/"] = HOME
    other.pages["/orders/7"] = """<title>Garden Bench</title><h1>Garden Bench</h1><form method=post action=/write/7>
        <label>Town <input name=town value=Leeds></label><button>Save</button>
        <button type=button onclick="fetch('/write/7/unlock', {method: 'POST'})">Cancel</button></form>"""
    outcome = trodden.run("Cancel the order Garden Bench", other.url, home=home, yes=True)
    assert (outcome.status != "done", other.writes) == (True, [])


def test_a_headers_save_sends_the_form_and_a_green_badge_proves_nothing(other, home):
    other.pages["/"] = HOME
    other.pages["/orders/7"] = """<title>Garden Bench</title><div><h1>Garden Bench</h1><button id=save>Save</button></div>
        <form><label>Town <input id=town value=Leeds></label></form><p id=state></p><script>
        save.onclick = async () => {
          await fetch('/write/7', {method: 'POST', body: new URLSearchParams({town: town.value})});
          state.innerHTML = '<span class="badge badge-success">Paid</span>';
        }</script>"""
    outcome = trodden.run("Change the town of the order Garden Bench to York", other.url, home=home, yes=True)
    assert (outcome.status, [each.form for each in other.writes]) == ("unsure", [{"town": "York"}])


def test_the_first_of_a_buttons_two_requests_is_not_the_whole_task(other, home):
    other.pages["/api/posts"] = lambda _: web.json_response({"id": 4})
    other.pages["/"] = """<title>New post</title><h1>New post</h1><form id=post><label>Title <input name=title></label>
        <button>Save and publish</button></form><p role=status id=said></p><script>
        post.onsubmit = async (event) => {
          event.preventDefault();
          await fetch('/api/posts', {method: 'POST', body: new URLSearchParams(new FormData(post))});
          said.textContent = `Saved ${post.title.value}`;
          post.reset();
          await fetch('/api/posts/4/publish', {method: 'POST'});
        }</script>"""
    outcome = trodden.run('Create a post titled "Spring Sale" and publish it', other.url, home=home, yes=True)
    assert (outcome.status, [each.path for each in other.writes]) == ("unsure", ["/api/posts"])


def test_a_count_goes_through_a_pager_of_buttons(other, home):
    other.pages["/"] = """<title>Orders</title><h1>Orders</h1><table><thead><tr><th>Order<th>Town<tbody id=rows></table>
        <nav id=pager></nav><script>
        function show(page) {
          rows.innerHTML = [1, 2, 3, 4].map((n) => `<tr><td>Bench ${page}${n}<td>Leeds`).join('');
          pager.innerHTML = [1, 2, 3].map((n) => `<button onclick=show(${n}) aria-current=${n == page}>${n}</button>`).join('');
        }
        show(1)</script>"""
    assert trodden.run("How many orders are there?", other.url, home=home).answer == ("12",)
