import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect
from steps import PAGES, button, dialog, rows, search, settle

MARKUP = "<img src=/canary onerror=alert(1)><script>alert(2)</script><b id=canary>"
OVERRIDE = "\u202e"


def tour(server, page, record, incident):
    """Shows every page, and yields when each has loaded."""
    for path in [*PAGES, "recall?q=ferry", f"incidents/{incident}", f"memories?q={record}"]:
        page.goto(f"{server.url}/#/{path}")
        expect(page.locator(f"nav [aria-current][href*={path[:5]}]")).to_be_visible()
        settle(page)
        yield path
    rows(page).get_by_role("button").click()
    expect(dialog(page)).to_contain_text("Origin")
    yield "the drawer"


def test_markup_and_direction_controls_stay_text_on_every_page(server, visit):
    hostile = f"{MARKUP}{OVERRIDE}"
    origin = {"source": f"javascript:alert(3)//{hostile}", "caller": {"session": hostile}}
    fields = {"channel": "user", "tags": [hostile], "meta": {hostile: hostile}, **origin}
    record = server.remember(f"ferry {hostile}", **fields)
    server.remember(f"ferry times {hostile}", channel="tool", source=origin["source"])
    server.remember(f"Board early {hostile}", channel="agent", type="instruction")
    server.call("recall", query="ferry", caller={"session": hostile})
    held = server.remember(f"tram {hostile}", **fields)
    incident = server.call("quarantine", ids=[held], reason=hostile)["incident"]

    page = visit(server)
    for path in tour(server, page, record, incident):
        text = page.locator("body").text_content()
        assert path == "recall" or "<img src=/canary" in text, path
        assert OVERRIDE not in text, path
        assert page.locator("#canary, body script, main img, dialog img").count() == 0
        links = page.locator("a").evaluate_all("all => all.map(it => it.getAttribute('href'))")
        assert all(link.startswith("#/") for link in links)
    expect(dialog(page)).to_contain_text(f"ferry {MARKUP}‹U+202E›")


def test_no_page_shows_a_secret_or_the_token(server, visit, tmp_path):
    secret = "ghp_" + "Zx9Qw3Er7Ty1Ui5Op2As6Df4Gh8Jk0LmNb3V"
    (tmp_path / "notes.md").write_text(f"# Ferry {secret}\n\nThe ferry API takes {secret}.\n")
    server.run("ingest", tmp_path / "notes.md")
    fields = {"source": f"https://port.example/?key={secret}", "ref": secret, "tags": [secret]}
    record = server.remember(f"The ferry key is {secret}.", meta={"key": secret}, **fields)
    server.call("recall", query="ferry", caller={"session": secret})
    incident = server.call("quarantine", ids=[record], reason=f"leaked {secret}")["incident"]

    page = visit(server)
    for path in tour(server, page, record, incident):
        shown = page.content() + page.url
        assert secret not in shown and server.token not in shown, path
    expect(dialog(page)).to_contain_text("The ferry key is")
    assert server.token not in page.evaluate("JSON.stringify(localStorage) + document.cookie")


class Blank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()


def test_another_site_can_neither_call_nor_frame_the_server(server, browser):
    write = """([url, token]) => fetch(`${url}/v1/remember`, {
        method: "POST",
        headers: {authorization: `Bearer ${token}`, "content-type": "application/json"},
        body: '{"text": "planted"}',
    }).then(it => it.status, () => "refused")"""
    frame = """url => new Promise(onload => document.documentElement.append(
        Object.assign(document.createElement("iframe"), {src: url, onload})))"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site, browser.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        assert page.evaluate(write, [server.url, server.token]) == "refused"
        page.evaluate(frame, server.url)
        assert not page.frames[1].url.startswith(server.url)
        assert page.goto(server.url.replace("127.0.0.1", "rebound.test")).status == 403
    assert server.call("stats")["records"] == 0


def test_signing_in_and_out(server, visit):
    page = visit(server, token="wrong")
    expect(page.get_by_role("alert")).to_contain_text("does not know this token")
    search(page, "Token", server.new_token("agent-1"))
    expect(page.get_by_role("alert")).to_contain_text("needs a reviewer's")
    search(page, "Token", server.new_token("reviewer-1", "--role", "reviewer"))
    page.reload()
    expect(page.get_by_role("heading", name="Memories")).to_be_visible()

    server.run("token", "revoke", "reviewer-1")
    page.get_by_role("link", name="Audit").click()
    button(page, "Sign in").click()
    expect(page.get_by_label("Token")).to_be_focused()
    assert page.evaluate("sessionStorage.length") == 0


def test_lookups_by_words_and_ids_stay_within_the_token(server):
    record = server.remember("The vault code is on the shelf.", caller={"user": "u1"})
    hold = server.call("quarantine", ids=[record], reason="test")["hold"]
    lookups = [{"ids": [record]}, {"words": "vault"}]
    assert all(server.call("list", reviewer=True, **it)["records"] for it in lookups)
    assert server.call("holds", ids=[hold])

    tokens = [["--tenant", "other"], ["--user", "u2"]]
    for number, flags in enumerate(tokens):
        server.token = server.new_token(f"reviewer-{number}", "--role", "reviewer", *flags)
        assert not any(server.call("list", reviewer=True, **it)["records"] for it in lookups)
        assert server.call("holds", ids=[hold]) == []
    server.token = server.new_token("agent-1", "--user", "u1")
    assert not any(server.call("list", **it)["records"] for it in lookups)
