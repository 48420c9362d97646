"""The page in headless Chromium. With PARTWISE_SCREENSHOTS set to a folder, they are left there."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import is_tree, toy_topics

import partwise as pw

MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b>'
QUIET = ["disable-quic", "disable-background-networking", "disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=300_000)  # The first training may have to compile.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[f"--{f}" for f in QUIET])


@pytest.fixture
def tab(browser, request):
    """Opens a server's page. No script may fail, and nothing may be asked of another server."""
    contexts, faults = [], []

    def opened(server, width=1280, scheme="light"):
        size = {"width": width, "height": 760}
        contexts.append(browser.new_context(viewport=size, color_scheme=scheme))
        page, own = contexts[-1].new_page(), (server.address, "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(server.address)
        expect(page.locator(".heading")).to_be_visible()
        return page

    yield opened
    for page in [page for context in contexts for page in context.pages]:
        if folder := os.environ.get("PARTWISE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{request.node.name}.png"))
        page.close()
    assert faults == []


def press(page, *keys):
    """The last key makes an edit, which is drawn when this returns."""
    with page.expect_response("**/api/edit"):
        for key in keys:
            page.keyboard.press(key) if key[0] != "=" else page.keyboard.type(key[1:])
    expect(page.locator("#saved")).not_to_have_text("Saving…")


def downloaded(page, button, name):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    download.value.save_as(name)
    return name


def test_trees_by_keyboard_alone_through_a_restart(serve, tab, inflected):
    page = tab(server := serve("p --texts raw.txt --annotated few.conllu"))
    tags, lemmas = page.locator(".chip.upos"), page.locator(".chip.lemma")
    expect(tags.nth(1)).to_have_text("VERB")
    press(page, "t", "=prop", "Enter")
    expect(tags.first).to_have_text("PROPN")
    press(page, "z")
    expect(tags.first).to_have_text("NOUN")
    press(page, "y")
    press(page, "h", "End", "Enter")
    press(page, "ArrowRight", "t", "Control+u")
    size = page.locator(".word").count()

    server.kill()
    expect(page.locator("#offline")).to_contain_text("All your edits are saved")
    for key in ("Home", "l", "a", "b", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#offline")).to_contain_text("Your last edit is kept")
    serve("p")
    expect(lemmas.first).to_have_text("ab")
    expect(page.locator("#offline")).to_be_hidden()
    press(page, "Enter")
    expect(page.locator("#model")).to_contain_text("31 accepted")

    last = pw.read(downloaded(page, "CoNLL-U", "out.conllu"))[-1]
    assert (last.column("upos")[:2], last.column("lemma")[0]) == (["PROPN", "_"], "ab")
    assert (last.heads[0], is_tree(last.heads)) == (size, True)
    assert pw.load(downloaded(page, "Model file", "out.pw")).annotate("Bodax lemed~")
    page.keyboard.press("Shift+L")
    page.keyboard.type("propn")
    expect(page.locator(".row")).to_have_count(1)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(lemmas.first).to_have_text("ab")
    page.keyboard.press("Shift+P")
    expect(page.locator("main svg").first).to_be_visible()


def test_a_long_right_to_left_tree_by_mouse_in_a_narrow_dark_window(serve, tab):
    Path("raw.txt").write_text("שלום עולם " * 40, "utf-8")
    page = tab(server := serve("p --texts raw.txt --language he"), 420, "dark")
    forms = page.locator(".form")
    expect(forms).to_have_count(80)
    assert forms.nth(0).bounding_box()["x"] > forms.nth(1).bounding_box()["x"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    with page.expect_response("**/api/edit"):
        forms.nth(0).drag_to(forms.nth(1))
    page.locator(".chip.deprel").first.click()
    page.get_by_role("option", name="nsubj").click()
    expect(page.locator(".chip.deprel").first).to_have_text("nsubj")
    forms.last.click()
    expect(forms.last).to_be_in_viewport()
    page.get_by_role("button", name="Root").click()
    expect(page.locator(".chip.deprel").last).to_have_text("root")
    words = server.ask("next", {})["item"]["words"]
    assert [words[at]["cells"]["head"]["label"] for at in (0, 1, 79)] == ["2", None, "0"]


def test_entities_in_two_tabs(serve, tab, names):
    server = serve("p --texts raw.txt --annotated few.jsonl")
    server.wait_for_training()
    page, other = tab(server), tab(server)
    expect(page.locator("mark").first).to_have_text("BobPER")
    page.locator(".token").nth(4).click()
    page.locator(".token").nth(5).click(modifiers=["Shift"])
    press(page, "t", f"={MARKUP}", "Enter")
    press(other, "0")
    expect(other.locator("#toast")).to_contain_text("another tab")
    expect(other.locator("mark", has_text=MARKUP)).to_contain_text("Blue Lagoon")
    press(page, "Enter")
    expect(page.locator(".notice")).to_contain_text("Nothing is left")
    last = pw.read(downloaded(page, "doccano", "out.jsonl"))[-1]
    assert [0, 3, "PER"] in last["label"]
    assert [16, 27, MARKUP] in last["label"]
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_documents_from_no_labels_and_their_review(serve, tab):
    rows = toy_topics(40, 0)
    pw.write([{"text": f"{row['text']} {MARKUP}"} for row in rows], "raw.csv")
    page, slip = tab(serve("p --texts raw.csv --task documents")), ""
    for number in range(1, 31):
        text = page.locator(".passage").inner_text()
        assert text.endswith(MARKUP)
        slip = text if number == 20 else slip
        is_glad = ("great" in text or "lovely" in text) != (number == 20)
        press(page, "t", "=glad" if is_glad else "=sad", "Enter")
        press(page, "Enter")
        expect(page.locator(".passage")).not_to_have_text(text)
    expect(page.locator("#model")).to_contain_text("model from 27 items")
    page.keyboard.press("Shift+R")
    page.get_by_role("button", name="Check my annotation").click()
    page.locator(".finding", has_text=slip).click()
    expect(page.locator(".passage")).to_have_text(slip)
    assert len(pw.read(downloaded(page, "CSV", "out.csv"))) == 30
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
