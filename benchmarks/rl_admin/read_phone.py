from trodden.tasklet import find

FORMAT = 2
TASK = "What is the phone number of {customer}?"
URL = "http://127.0.0.1:8702/admin/"


def open_record(page, customer):
    page.get_by_role("link", name="Customers", exact=True).click()
    page.locator("#searchbar").fill(customer)
    page.locator("#searchbar").press("Enter")
    find(page, customer).click()


def run(page, customer: str):
    open_record(page, customer)
    return page.get_by_label("Phone").input_value()
