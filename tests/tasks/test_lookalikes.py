"""What looks like a task's button, its proof or the end of its list, and is not."""

import pytest
from aiohttp import web

import trodden

HOME = "<title>Orders</title><h1>Orders</h1><table><tr><th>Order<th>Town<tr><td><a href=/orders/7>Garden Bench</a><td>Leeds</table>"


def test_the_cancel_beside_save_cancels_no_record(other, home):
    other.pages["/"] = HOME
    other.pages[
        "/orders/7"
    ] = """<title>Garden Bench</title><h1>Garden Bench</h1><form method=post action=/write/7>
        <label>Town <input name=town value=Leeds></label><button>Save</button>
        <button type=button onclick="fetch('/write/7/unlock', {method: 'POST'})">Cancel</button></form>"""
    outcome = trodden.run("Cancel the order Garden Bench", other.url, home=home, yes=True)
    assert (outcome.status != "done", other.writes) == (True, [])


@pytest.mark.slow
def test_a_headers_save_sends_the_form_and_a_green_badge_proves_nothing(other, home):
    other.pages["/"] = HOME
    other.pages[
        "/orders/7"
    ] = """<title>Garden Bench</title><div><h1>Garden Bench</h1><button id=save>Save</button></div>
        <form><label>Town <input id=town value=Leeds></label></form><p id=state></p><script>
        save.onclick = async () => {
          await fetch('/write/7', {method: 'POST', body: new URLSearchParams({town: town.value})});
          state.innerHTML = '<span class="badge badge-success">Paid</span>';
        }</script>"""
    outcome = trodden.run(
        "Change the town of the order Garden Bench to York", other.url, home=home, yes=True
    )
    assert (outcome.status, [each.form for each in other.writes]) == ("unsure", [{"town": "York"}])


@pytest.mark.slow
def test_both_requests_of_a_button_are_sent_and_a_banner_proves_neither(other, home):
    other.pages["/api/posts"] = lambda _: web.json_response({"id": 4})
    other.pages[
        "/"
    ] = """<title>New post</title><h1>New post</h1><form id=post><label>Title <input name=title></label>
        <button>Save and publish</button></form><p role=status id=said></p><script>
        post.onsubmit = async (event) => {
          event.preventDefault();
          await fetch('/api/posts', {method: 'POST', body: new URLSearchParams(new FormData(post))});
          said.textContent = `Saved ${post.title.value}`;
          post.reset();
          await fetch('/api/posts/4/publish', {method: 'POST'});
        }</script>"""
    outcome = trodden.run(
        'Create a post titled "Spring Sale" and publish it', other.url, home=home, yes=True
    )
    assert outcome.status == "unsure"
    assert [each.path for each in other.writes] == ["/api/posts", "/api/posts/4/publish"]


def test_a_count_goes_through_a_pager_of_buttons(other, home):
    other.pages[
        "/"
    ] = """<title>Orders</title><h1>Orders</h1><table><thead><tr><th>Order<th>Town<tbody id=rows></table>
        <nav id=pager></nav><script>
        function show(page) {
          rows.innerHTML = [1, 2, 3, 4].map((n) => `<tr><td>Bench ${page}${n}<td>Leeds`).join('');
          pager.innerHTML = [1, 2, 3].map((n) => `<button onclick=show(${n}) aria-current=${n == page}>${n}</button>`).join('');
        }
        show(1)</script>"""
    assert trodden.run("How many orders are there?", other.url, home=home).answer == ("12",)


def test_a_sign_in_that_a_page_renews_as_it_loads_needs_no_approval(other, home):
    other.pages["/login"] = (
        "<title>Sign in</title><form><input name=user><input type=password><button>Sign in</button></form>"
    )
    script = "<script>fetch('{}', {{method: 'POST'}}).then((reply) => {{ if (!reply.ok) throw 1 }}).catch(() => location = '/login')</script>"
    other.pages["/"] = HOME + script.format("/api/renew-token")
    assert trodden.run("What is the town of Garden Bench?", other.url, home=home).answer == (
        "Leeds",
    )


FAIR = """<title>Settings</title><h1>Settings</h1><form method=post action=/write>
<label>Fair start date <input type=date name=from value=2031-05-04></label>
<label>Fair end date (optional) <input type=date name=to value=2031-05-06></label>
<label>Show stalls <select name=show><option>Always<option>Until the plan is out</select></label>
<label>Note <textarea name=note></textarea></label><label>Stalls <input type=number name=stalls value=10></label>
<button>Save</button></form>"""
AS_IT_IS = {"from": "2031-05-04", "to": "2031-05-06", "show": "Always", "note": "", "stalls": "10"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "changed"),
    [
        ("Change the fair's end date to 9 May 2031", {"to": "2031-05-09"}),
        ("Set stalls to 12 instead of 10", {"stalls": "12"}),
        (
            "Put a note in the settings: Gates open only after nine",
            {"note": "Gates open only after nine"},
        ),
    ],
)
def test_a_word_of_one_field_fills_no_other(other, home, task, changed):
    other.pages["/"] = FAIR
    trodden.run(task, other.url, home=home, yes=True)
    assert [each.form for each in other.writes] == [AS_IT_IS | changed]


def test_a_cards_number_is_not_its_place(other, home):
    card = """<article><h2>#{0} {1}</h2><p>Position</p><p>{2}</p>
        <form method=post action=/write/{0}><button>Archive</button></form></article>"""
    other.pages["/"] = (
        "<h1>Tasks</h1>" + card.format(13, "Oil the gate", 6) + card.format(14, "Mow the lawn", 7)
    )
    assert (
        trodden.run("Archive task #6", other.url, home=home, yes=True).status != "done",
        other.writes,
    ) == (True, [])


@pytest.mark.slow
def test_a_menu_outside_its_row_is_that_rows(other, home):
    rows = "".join(
        f"<tr><td>{name}<td>Leeds<td><button onclick=offer({n})>Row actions</button>"
        for n, name in enumerate(["Ash Table", "Elm Stool"])
    )
    other.pages[
        "/"
    ] = f"""<title>Orders</title><h1>Orders</h1><table><tr><th>Order<th>Town<th>{rows}</table><div id=pop></div><script>
        const offer = (n) => pop.innerHTML = `<div class=item><div role=menu><div role=menuitem>Duplicate</div>
          <div role=menuitem onclick="fetch('/write/${{n}}', {{method: 'POST'}})">Archive</div></div></div>`</script>"""
    trodden.run("Archive the order Elm Stool", other.url, home=home, yes=True)
    assert [each.path for each in other.writes] == ["/write/1"]


def test_a_link_that_comes_straight_back_is_not_followed_to_look(other, home):
    other.pages["/"] = HOME + "<td><a href=/orders/7/ship?next=/>On its way</a>"
    trodden.run("What is the weight of Garden Bench?", other.url, home=home)
    assert "/orders/7/ship" not in [each.path for each in other.received]


def test_a_question_for_a_list_is_not_answered_by_another_value(other, home):
    card = "<article><h2><a href=/{0}>{0}</a></h2><span class=task-date>4 May 2031</span></article>"
    other.pages["/"] = "<h1>Subtasks</h1>" + card.format("Oil Gate") + card.format("Mow Lawn")
    assert trodden.run(
        "Which subtasks of the Oil Gate task are still to do?", other.url, home=home
    ).answer != ("4 May 2031",)


def test_a_word_of_a_pages_topic_leads_no_further(other, home):
    other.pages["/"] = "<h1>Handbook</h1><a href=/page?id=mail>Mail on phones</a>"
    other.pages["/page"] = lambda asked: (
        "<h1>Settings</h1>"
        if "do" in asked.query
        else "<h1>Mail on phones</h1><a href='/page?id=mail&do=config'>Settings</a>"
    )
    outcome = trodden.run("Open the page about setting up mail on phones", other.url, home=home)
    assert (outcome.status, outcome.final_url) == ("done", f"{other.url}/page?id=mail")


def test_a_new_record_is_not_made_without_one_of_its_values(other, home):
    other.pages[
        "/"
    ] = """<h1>Add payment</h1><form method=post action=/write><label>Payee <input name=payee></label>
        <label>Amount <input name=amount></label><button>Save</button></form>"""
    outcome = trodden.run(
        "Add a payment of $8 to Hill Farm, from savings", other.url, home=home, yes=True
    )
    assert (outcome.status, other.writes) == ("unsure", [])


def test_renaming_a_record_does_not_rename_its_folder(other, home):
    other.pages[
        "/"
    ] = """<title>Ash</title><h1>Ash</h1><h2>Trees</h2><form method=post action=/write>
        <label>Name <input name=name value=Trees></label><button>Save</button></form>"""
    assert (
        trodden.run("Rename Ash in Trees to Elm", other.url, home=home, yes=True).status,
        other.writes,
    ) == ("unsure", [])


@pytest.mark.parametrize(("shown", "answer"), [("KE", None), ("Kim Eng", ("Kim Eng",))])
def test_initials_are_not_a_person(other, home, shown, answer):
    other.pages["/"] = HOME.replace("Town", "Owner").replace("Leeds", shown)
    assert trodden.run("Who is the owner of Garden Bench?", other.url, home=home).answer == answer


def test_the_topic_of_a_missing_record_is_no_value_for_another(other, home):
    other.pages[
        "/"
    ] = """<title>Office Move</title><h1>Office Move</h1><form method=post action=/write>
        <label>Tags <select name=tag><option><option>parking permits</select></label>
        <label>Assignee <select name=owner><option><option>Tom Ash</select></label><button>Save</button></form>"""
    outcome = trodden.run(
        "Assign the item about parking permits in Office Move to Tom Ash",
        other.url,
        home=home,
        yes=True,
    )
    assert (outcome.status, other.writes) == ("unsure", [])
