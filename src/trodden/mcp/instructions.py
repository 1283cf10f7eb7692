"""What the client's model is told about the server."""

INSTRUCTIONS = """\
Does a web task once in a real browser, proves it, and keeps a small program that repeats it with \
other values and no model. Only the status "done" is success.

1. open_page(url, task), with the user's sentence word for word.
2. Explore with run_code: Playwright's sync Python API on `page`. Exploring changes nothing: every \
request that is not a GET is HELD. A plain link can write too, so do not click one that acts.
3. finish(template, code). It runs your program from the URL in a fresh browser, reads the change \
back, and stores the program. If it fails, it says why and you can call it again.
If you already know the site's start page, skip open_page: give `url` and `task` to your first \
run_code, or straight to finish if you can write the program.

template: the sentence with {name} for each value, e.g. 'Set the limit of {customer} to {limit}'.
code (imports and header are supplied):
  def open_customer(page, customer):
      page.goto("/customers")
      find(page, customer).click()
  def run(page, customer: str, limit: Decimal):  # returns the answer, if any
      open_customer(page, customer)
      page.get_by_label("Limit").fill(str(limit))
      with commit():  # writes and confirm() dialogs pass only here
          page.get_by_role("button", name="Save").click()
  def check(page, customer: str, limit: Decimal) -> bool:  # only if run commits
      open_customer(page, customer)
      return holds(page.get_by_label("Limit"), limit)

- It must work for OTHER values: no ids or answers of this record in the code. A record that is \
missing or ambiguous must raise; never act on a near match. If the task cannot be done as worded, \
do not finish: tell the user.
- check runs in a fresh browser. It must be false before the change, true after it, and false if \
any written value is wrong. For a relative or repeatable change, add def before(page, ...); its \
result reaches check as `before`.
- An answer is a value or a list of values, bare as the page writes them (rows: a list of dicts). \
Compute sums and comparisons in the code. For "show me" or "open", end on that page.
- Types: str, int, Decimal, date, datetime, bool, list[str], Literal[...], Secret, File.
- Actions wait for the page to settle, a popup becomes `page`, and goto takes paths. There is no \
evaluate, expect or sleep. Modules: re, json, math, datetime, decimal.
- A HELD request that only reads (a search by POST): pass its rule in `reads`, as HELD prints it. \
One that only stores interface state or analytics: in `ignored`. Both are kept with the program.
- If a later page exists only after a write, use `with commit():` in run_code for every write, \
then give finish the whole program: it then only runs check.

Helpers; they raise NotFound or Ambiguous with the near matches:
find(page, name, *details) -> the record's link or text, by exact name, through the search box, \
pages or scrolling (loose=True: a title described in two or more of its words); row(page, name, *details) \
-> its row or card; exists(page, name) -> bool; table(page) -> rows as dicts by header, over all \
pages; value_of(page_or_row, label) -> the text under that label or header; field(page, label); \
element(page, role, name); set_field(locator, value) for any widget; choose(locator, option); field_value(locator); \
holds(locator, value); click(locator), also if hidden or covered; drag(row, "above X" | "into X"); \
parse_number(text); parse_date(text); quote(text) for URLs; download(locator).

run_task and replay_tasklet repeat stored programs; open_page says when one fits the task."""
