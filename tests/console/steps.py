"""What a reader does, in the words of the interface."""

from playwright.sync_api import expect

PAGES = ["memories", "recall", "review", "sources", "incidents", "audit"]


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def dialog(page):
    return page.get_by_role("dialog").last


def rows(within):
    return within.locator(".row")


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def answer(page, label):
    """Waits for the open dialog's preview, and agrees to it."""
    expect(page.locator(".awaited")).to_have_count(0)
    button(dialog(page), label).click()


def search(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def press(page, target, key="Enter"):
    """Reaches a control by Tab alone, and presses a key on it."""
    expect(target).to_be_visible()
    settle(page)
    for _ in range(80):
        if target.evaluate("it => it === document.activeElement"):
            page.keyboard.press(key)
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")
