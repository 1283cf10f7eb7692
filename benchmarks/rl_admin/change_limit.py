from trodden.tasklet import commit, find, holds

FORMAT = 2
TASK = "Change the credit limit of {customer} to {limit}"
URL = "http://127.0.0.1:8702/admin/"


def open_record(page, customer):
    page.get_by_role("link", name="Customers", exact=True).click()
    page.locator("#searchbar").fill(customer)
    page.locator("#searchbar").press("Enter")
    find(page, customer).click()


def run(page, customer: str, limit: int):
    open_record(page, customer)
    page.get_by_label("Credit limit").fill(str(limit))
    with commit():
        page.get_by_role("button", name="Save", exact=True).click()


def check(page, customer: str, limit: int):
    open_record(page, customer)
    return holds(page.get_by_label("Credit limit"), limit)
