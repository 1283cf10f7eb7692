"""Sentences for the back office that several tests and the benchmarks learn."""

CHANGE = "Change the credit limit of Larch Homes to $7,500"
DELETE = "Delete the customer Birch Legal"
ARCHIVE = "Archive the customer Birch Legal"
CREATE = 'Create an invoice "B-7" for Elm Bakery for $1,250.50, due 3 March 2031'
ASK = "What is the phone number of Maple Dairy?"
COUNT = "How many customers are in the South region?"
TOGGLE = "Stop sending the newsletter to Dune Travel"
SECRET = 'Add a user "kim" with the password "Plum-Kite-77"'

# A program for the first, as an assistant would write it.
LIMIT = """
def open_customer(page, name):
    page.get_by_role("link", name="Customers").click()
    find(page, name).click()

def run(page, name: str, limit: Decimal):
    open_customer(page, name)
    page.get_by_label("Credit limit").fill(str(limit))
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, name: str, limit: Decimal) -> bool:
    open_customer(page, name)
    return holds(page.get_by_label("Credit limit"), limit)
"""
