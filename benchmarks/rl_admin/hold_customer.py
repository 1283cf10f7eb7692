from trodden.tasklet import commit, find

FORMAT = 2
TASK = "Put the customer {customer} on credit hold"
URL = "http://127.0.0.1:8702/admin/"


def open_record(page, customer):
    page.get_by_role("link", name="Customers", exact=True).click()
    page.locator("#searchbar").fill(customer)
    page.locator("#searchbar").press("Enter")
    find(page, customer).click()


def run(page, customer: str):
    open_record(page, customer)
    page.get_by_label("On credit hold").check()
    with commit():
        page.get_by_role("button", name="Save", exact=True).click()


def check(page, customer: str):
    open_record(page, customer)
    return page.get_by_label("On credit hold").is_checked()
