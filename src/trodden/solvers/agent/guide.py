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
dicts by header, over all pages; value_of(page_or_row, label) -> the text under that label or \
header; field(page, label); element(page, role, name); set_field(locator, value) for any widget; \
choose(locator, option); field_value(locator); holds(locator, value); click(locator), also if \
hidden or covered; drag(row, "above X" | "into X"); parse_number(text); parse_date(text); \
quote(text) for URLs; download(locator); call(page, tasklet_id, **values) runs a stored \
tasklet, and call_check(page, tasklet_id, **values) its check."""
