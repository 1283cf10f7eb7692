from trodden.tasklet import commit, find, holds

FORMAT = 2
TASK = "Correct the amount of invoice {number} to {amount}"
URL = "http://127.0.0.1:8702/admin/"


def open_record(page, number):
    page.get_by_role("link", name="Invoices", exact=True).click()
    page.locator("#searchbar").fill(number)
    page.locator("#searchbar").press("Enter")
    find(page, number).click()


def run(page, number: str, amount: int):
    open_record(page, number)
    page.get_by_label("Amount").fill(str(amount))
    with commit():
        page.get_by_role("button", name="Save", exact=True).click()


def check(page, number: str, amount: int):
    open_record(page, number)
    return holds(page.get_by_label("Amount"), amount)
