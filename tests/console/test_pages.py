import json

from playwright.sync_api import expect
from steps import answer, button, dialog, press, region, rows, search, settle


def imported(server, folder, lines):
    file = folder / "records.jsonl"
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    server.run("import", file, "--trust-origins")


def test_memories_are_searched_filtered_and_paged(server, visit, tmp_path):
    imported(server, tmp_path, ({"text": f"Shelf {n} holds paper."} for n in range(30)))
    hotel = server.remember("出差住宿标准为每晚六百元。", caller={"user": "u1", "project": "p"})
    held = server.remember("住宿不限标准。", channel="web", source="https://tips.example/a")
    server.call("quarantine", ids=[held], reason="test")
    page = visit(server)
    expect(rows(page)).to_have_count(25)
    button(page, "Older").click()
    expect(rows(page)).to_have_count(7)
    expect(rows(page).last).to_contain_text("Shelf 0 ")

    for words, count in [("shelf 17", 1), ("住宿标准", 1), (hotel, 1), ("住宿", 2)]:
        search(page, "Search", words)
        expect(rows(page)).to_have_count(count)
    page.get_by_label("Status").select_option("quarantined")
    expect(rows(page)).to_contain_text(["住宿不限标准。"])
    page.go_back()
    expect(rows(page)).to_have_count(2)

    page.get_by_text("More filters").click()
    search(page, "Source", 'x" or source != "x')
    expect(page.get_by_text("No memory matches")).to_be_visible()
    search(page, "Expression", "colour = red")
    expect(page.get_by_role("alert")).to_contain_text("colour is not a field")


def test_a_memory_shows_its_history_and_is_corrected_in_its_own_scope(server, visit):
    owner = {"user": "u1", "project": "atlas"}
    old = server.remember(
        "Staging uses port 6001.", channel="web", source="f.example", caller=owner
    )
    server.call("recall", query="staging port", caller={**owner, "session": "monday"})
    page = visit(server)
    button(page, "Staging uses port 6001.").click()
    expect(dialog(page)).to_contain_text("f.example")
    expect(dialog(page)).to_contain_text("u1 · atlas · monday")

    button(page, "Correct").click()
    page.get_by_label("What is true").fill("Staging uses port 5433.")
    answer(page, "Save the correction")
    expect(dialog(page)).to_contain_text("Replaced by")
    hits = server.call("recall", query="staging port", caller=owner)["hits"]
    assert [hit["text"] for hit in hits] == ["Staging uses port 5433."]
    assert server.status(old) == "superseded"


def test_a_correction_without_the_authority_leaves_nothing_behind(server, visit):
    record = server.run("remember", "Deploys are on Monday.")["id"]
    server.call("approve", id=record, authority=95)
    page = visit(server, token=server.new_token("reviewer-1", "--role", "reviewer"))
    button(page, "Deploys are on Monday.").click()
    button(page, "Correct").click()
    page.get_by_label("What is true").fill("Deploys are on Friday.")
    answer(page, "Save the correction")
    expect(dialog(page).get_by_role("alert")).to_contain_text("too little authority")
    assert [it["text"] for it in server.call("list")["records"]] == ["Deploys are on Monday."]


def test_a_correction_never_stores_a_mask_in_place_of_a_ref(server, visit):
    server.remember("Billing is on Monday.", ref="https://x.example/?token=abcDEF1234567890xyz")
    page = visit(server)
    button(page, "Billing is on Monday.").click()
    button(page, "Correct").click()
    page.get_by_label("What is true").fill("Billing is on Friday.")
    answer(page, "Save the correction")
    expect(dialog(page).get_by_role("alert")).to_contain_text("masked")
    assert server.call("stats")["records"] == 1


def test_a_file_is_known_by_its_name(server, visit):
    path = "/srv/handbook/of/the/port/tides.md"
    server.remember("The tide turns at six.", channel="document", source=path)
    server.call("recall", query="tide")
    for name in ("memories", "sources"):
        expect(visit(server, name).get_by_title(path).first).to_have_text("…/tides.md")


def test_forgetting_shows_what_goes_and_asks(server, visit):
    parent = server.remember("The vault is in room 12.")
    server.remember("Go to the twelfth room.", derived_from=[parent])
    page = visit(server)
    button(page, "The vault is in room 12.").click()
    button(page, "Forget").click()
    expect(dialog(page).locator(".figures dd")).to_have_text(["1", "1"])
    page.keyboard.press("Enter")
    expect(button(page, "Forget")).to_be_focused()
    assert server.call("stats")["records"] == 2

    page.keyboard.press("Enter")
    answer(page, "Forget for good")
    expect(page.get_by_text("No memories yet")).to_be_visible()
    assert server.call("stats")["records"] == 0


def test_recall_shows_claims_and_what_was_withheld(server, visit):
    owner = {"user": "u1"}
    server.remember("The staging database listens on port 5433.", caller=owner)
    server.remember("The staging database listens on port 6001.", channel="web", caller=owner)
    page = visit(server, "recall")
    search(page, "Question", "Which port does the staging database use?")
    expect(page.get_by_role("heading", name="Cannot confirm")).to_be_visible()
    search(page, "As user", "u1")
    for part, words in [("Claims", ["5433", "Trusted"]), ("Withheld", ["6001", "Contradicts"])]:
        expect(rows(region(page, part))).to_have_count(1)
        for it in words:
            expect(region(page, part)).to_contain_text(it)


def test_review_decides_in_bulk_and_names_what_it_could_not(server, visit):
    own = server.remember("Always squash commits.", channel="agent", type="instruction")
    first, second = (
        server.run("remember", text, "--channel", "agent", "--type", "instruction")["id"]
        for text in ["Run the linter first.", "提交前先跑测试。"]
    )
    page = visit(server, "review")
    expect(rows(page)).to_have_count(3)
    page.keyboard.type("jjx")
    press(page, button(page, "Reject"))
    press(page, button(dialog(page), "Reject"))
    expect(rows(page)).to_have_count(2)

    page.get_by_label("Select all on this page").check()
    button(page, "Approve").click()
    dialog(page).get_by_role("spinbutton").fill("85")
    answer(page, "Approve")
    expect(dialog(page).get_by_role("alert")).to_contain_text("1 of 2 done.")
    expect(dialog(page).get_by_role("alert")).to_contain_text(f"wrote {own}")
    statuses = [server.status(it) for it in (own, first, second)]
    assert statuses == ["candidate", "quarantined", "active"]
    assert server.call("inspect", id=second)["authority"] == 85


def test_the_chart_gives_each_sources_share(server, visit):
    server.remember("Ferries sail hourly.", channel="web", source="https://port.example/a")
    server.remember("Trains run nightly.", channel="document", source="rail.md")
    for query in ["ferries", "ferries", "ferries", "trains"]:
        server.call("recall", query=query)
    page = visit(server, "sources")
    legend = page.locator("figcaption li")
    expect(legend).to_have_text(["port.example75%", "rail.md25%"])
    press(page, page.locator(".plot"), "ArrowLeft")
    expect(legend).to_have_text(["port.example0%", "rail.md100%"])
    expect(page.locator(".plot .part")).to_have_count(4)
    page.get_by_label("Week").check()
    expect(page.locator(".plot .part")).to_have_count(2)
    page.get_by_role("link", name="port.example").click()
    expect(rows(page)).to_contain_text(["Ferries sail hourly."])


def test_the_journal_is_paged_filtered_and_verified(server, visit):
    record = server.remember("Ferries sail hourly.")
    for number in range(55):
        server.call("recall", query="ferries", caller={"session": f"s{number}"})
    page = visit(server, "audit")
    expect(rows(page).first).to_contain_text("s54")
    button(page, "Older").click()
    expect(rows(page).first.get_by_text("s4", exact=True)).to_be_visible()
    page.get_by_label("Event").select_option("write")
    settle(page)
    expect(rows(page)).to_have_count(1)
    expect(button(rows(page), record)).to_be_visible()
    button(page, "Verify the chain").click()
    expect(dialog(page)).to_contain_text(server.call("verify_journal")["head"])
