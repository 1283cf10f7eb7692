"""Programs for the office, as a model hands them in."""

OWE, TEMPLATE = "Cedar Tools may owe us up to $7,500", "{customer} may owe us up to {limit}"
OPEN_CUSTOMER = """
def open_customer(page, customer):
    page.get_by_role("link", name="Customers").click()
    find(page, customer).click()
"""
SET_LIMIT = """
def run(page, customer: str, limit: Decimal):
    "Sets how much a customer may owe."
    open_customer(page, customer)
    page.get_by_label("Credit limit").fill(str(limit))
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, customer: str, limit: Decimal):
    open_customer(page, customer)
    return holds(page.get_by_label("Credit limit"), limit)
"""
LIMIT = OPEN_CUSTOMER + SET_LIMIT
PHONE = """
def run(page, customer: str):
    open_customer(page, customer)
    return page.get_by_label("Phone").input_value()
"""
