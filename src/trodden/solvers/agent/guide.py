"""What every model is told about programs, whichever way it reaches the tools."""

GUIDE = """\
template: the sentence with {name} for each value, e.g. 'Set the limit of {customer} to {limit}'.
code (imports and header are supplied):
  def open_customer(page, customer):  # later tasks on the site can call such a function
      page.goto("/customers")
      find(page, customer).click()
  def run(page, customer: str, limit: Decimal):  # returns the answer, if any
      "Sets how much a customer may owe."  # a summary, by which other wordings find it
      open_customer(page, customer)
      page.get_by_label("Limit").fill(str(limit))
      with commit():  # just the click that saves: writes and confirm() pass only here
          page.get_by_role("button", name="Save").click()
  def check(page, customer: str, limit: Decimal) -> bool:  # only if run commits
      open_customer(page, customer)
      return holds(page.get_by_label("Limit"), limit)

- It must work for OTHER values: no ids or answers of this record in the code. A record that is \
missing or ambiguous must raise NotFound(text) or Ambiguous(text); never act on a near match. If \
the task cannot be done as worded, do not finish: say why.
- check runs in a fresh browser. It must be false before the change, true after it, and false if \
any written value is wrong. For a relative or repeatable change, add def before(page, ...); its \
result reaches check as `before`.
- An answer is a value or a list of values, bare as the page writes them (rows: a list of dicts). \
Compute sums and comparisons in the code. For "show me" or "open", end on that page.
- For "all the X": read the whole list first (table), then loop over it with one commit each, \
opening each record anew. One approval covers the list. check must look at all of them.
- For "if X, do Y": where X is false, call skip("why"), which ends run with nothing changed.
- Types: str, int, Decimal, date, datetime, bool, list[str], Literal[...], Secret, File.
- Actions wait for the page to settle, a popup becomes `page`, and goto takes paths. There is no \
evaluate, expect or wait_for_timeout. Modules: re, json, math, datetime, decimal. No helper \
works inside map() or a key= function.
- A HELD request that only reads (a search by POST): pass its rule in `reads`, as HELD prints it. \
One that only stores interface state or analytics can stay held; if that stops the app, or makes \
an answer unsure, pass it in `ignored`, and it gets an empty success. `ignored=[]` takes those \
back. Both are kept with the program.
- If a later page exists only after a write, use `with commit():` in run_code for every write, \
then give finish the whole program: it then only runs check.

Helpers; they raise NotFound or Ambiguous with the near matches:
find(page, name, *details) -> the record's link or text, by exact name, through the search box, \
pages or scrolling (loose=True: a title described in two or more of its words); \
row(page, name, *details) -> its row or card; exists(page, name) -> bool; table(page) -> rows as \
dicts by header, over all pages (far faster than a locator for each row); \
value_of(page_or_row, label) -> the text under that label or \
header; field(page, label); element(page, role, name); set_field(locator, value) for any widget; \
choose(locator, option); field_value(locator); holds(locator, value); click(locator), also if \
hidden or covered; drag(row, "above X" | "into X"); parse_number(text); parse_date(text); \
quote(text) for URLs; download(locator); call(page, tasklet_id, **values) runs a stored \
tasklet, and call_check(page, tasklet_id, **values) its check."""

DESKTOP_GUIDE = """\
This is a desktop program, and `page` is its windows. What differs from a web site:
- NOTHING IS HELD: every action is real, also while you explore. Outside a sandbox the user is \
asked for each. Explore without saving, and put back any setting that applies at once.
- run, before and check each get a newly started program. What run has not saved is lost, so put \
`with commit():` around the steps that save (Control+S, and any question that follows), or around \
a setting that applies at once. Read in check what the new instance shows.
- In a sandbox with a reset command, finish restores it first and runs the whole program, and \
dry_run does the same with other `values` and restores it again.
- Locators are get_by_role, get_by_label, get_by_text and get_by_title, with filter, nth, first, \
last. There is no CSS. Names match by a part unless exact=True. The window in front comes last, \
and a modal dialog hides the others. Click a menu, then its item; get_by_role("menuitem", \
include_hidden=True) also reads closed menus. A list's rows are "row" and "cell"; \
click(button="right") and dblclick() work.
- A spreadsheet's cell is get_by_role("cell", name="B7"), on screen or not: inner_text(), click(), \
fill(text). The page shows only the cells on screen; table(page) reads the whole sheet, and its \
rows[i] is row i + 2. A document's "paragraph" on screen takes inner_text() and fill(text).
- The helpers are element, field, click, set_field, choose, field_value, holds, table, find(page, \
text) and exists(page, text) for a cell, item or tab of the window in front, parse_number and \
parse_date. page.reload() starts the program anew."""
