import pytest
from playwright.sync_api import expect
from steps import PAGES, button, dialog, settle

EMPTY = {
    "memories": "No memories yet",
    "recall": "Ask what an agent would ask",
    "review": "Nothing waits for review",
    "sources": "No recalls in this period",
    "incidents": "No incidents",
    "audit": "No events",
}


@pytest.mark.parametrize("width, locale", [(320, "en-GB"), (900, "en-GB"), (375, "zh-CN")])
def test_every_page_fits_and_names_its_controls(demo, visit, width, locale):
    demo.remember("W" * 3000, channel="web", source="https://long.example/" + "w" * 3000)
    incident = demo.call("quarantine", source="billing-help.example", reason="planted")["incident"]
    demo.call("incident_trace", id=incident)
    page = visit(demo, viewport={"width": width, "height": 700}, locale=locale)
    expect(page.locator("h1")).to_have_text("记忆" if locale == "zh-CN" else "Memories")
    for path in [f"incidents/{incident}", *PAGES, "recall?q=staging+port"]:
        page.goto(f"{demo.url}/#/{path}")
        expect(page.locator(f"nav [aria-current][href*={path[:5]}]")).to_be_visible()
        settle(page)
        expect(page.locator(".failure")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        for role in ["button", "link", "textbox", "searchbox", "combobox", "checkbox", "radio"]:
            assert page.get_by_role(role, name="", exact=True).count() == 0, (path, role)


def test_empty_pages_and_a_stopped_server_say_so(server, visit):
    page = visit(server)
    for key, name in enumerate(PAGES, 1):
        page.keyboard.press(str(key))
        expect(page.get_by_text(EMPTY[name])).to_be_visible()
    server.process.terminate()
    server.process.wait()
    page.keyboard.press("3")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(button(page, "Try again")).to_be_visible()


def test_settings_are_kept(server, visit):
    def background():
        return page.evaluate("getComputedStyle(document.documentElement).backgroundColor")

    page = visit(server, color_scheme="dark")
    dark = background()
    page.keyboard.press("?")
    dialog(page).get_by_label("Light").check()
    dialog(page).get_by_label("Off").check()
    dialog(page).get_by_label("中文").click()
    expect(page.locator("h1")).to_have_text("记忆")
    assert background() != dark
    page.keyboard.press("6")
    assert page.evaluate("location.hash") == "#/memories"
