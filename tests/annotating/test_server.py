"""A real server, on this machine's loopback address."""

import json
import os
import threading
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import partwise as pw


def test_only_its_own_page_is_answered(serve, partwise, treebank):
    server = serve("p --texts raw.txt")
    port = urlsplit(server.address).port
    refused = [
        server.request("/api/status"),
        server.request(f"/{'0' * 32}/api/status"),
        server.request("/%C3%A9/"),
        server.request("api/status", headers={"Host": f"example.invalid:{port}"}),
        server.request("api/next", {}, {"Origin": "http://example.invalid"}),
        server.request("api/next", {}, {"Origin": "null"}),
        server.request("api/next", {}, {"Origin": f"http://127.0.0.1:{port + 1}"}),
    ]
    assert {status for status, _ in refused} == {403}
    assert "open" not in server.ask("status")["counts"]
    assert server.request("api/next", {}, {"Origin": f"http://127.0.0.1:{port}"})[0] == 200
    assert server.request("../web.py")[0] == 404
    for body in (b"{", b"[1]", b" " * 200_000, {"item": "x"}, {"item": 10**6}):
        status, content = server.request("api/open", body)
        assert (status, list(json.loads(content))) == (400, ["error"])
    if os.name == "posix":
        assert Path("p/address").stat().st_mode & 0o077 == 0
    assert "has this project open" in partwise("annotate p", 1)
    assert "choose another" in partwise(f"annotate q --texts raw.txt --port {port}", 1)


def test_no_answered_edit_is_lost_when_the_server_is_killed(serve, treebank):
    answered = {}

    def keep_editing(server):
        with suppress(OSError, HTTPException):
            item = server.ask("next", {})["item"]
            while True:
                lemma = str(len(answered))
                item = server.edit(item, "set", column="lemma", text=lemma)
                answered[lemma] = item["id"]

    server = serve("p --texts raw.txt")
    for more in (5, 17, 31):
        address, wanted = server.address, len(answered) + more
        (worker := threading.Thread(target=keep_editing, args=[server])).start()
        while len(answered) < wanted and worker.is_alive():
            time.sleep(0.001)
        server.kill()
        worker.join()
        server = serve("p")
        cell = server.ask("next", {})["item"]["words"][0]["cells"]["lemma"]
        # The edit that was on its way may or may not have been made.
        assert int(cell["label"]) in (len(answered) - 1, len(answered))
        assert (server.address, len(answered) >= wanted) == (address, True)


def test_it_learns_as_work_comes_in_and_hands_out_the_results(serve, treebank):
    server = serve("p --texts raw.txt --annotated few.conllu")
    assert server.wait_for_training()["trainedOn"] == 30
    for _ in range(3):
        server.edit(server.ask("next", {})["item"], "accept")
    assert server.wait_for_training()["trainedOn"] == 33
    Path("out.conllu").write_bytes(server.request("api/data?format=conllu")[1])
    Path("out.pw").write_bytes(server.request("api/model")[1])
    assert pw.load("out.pw").score(pw.read("out.conllu")) > 0.95
    server.kill()
    for path in Path("p").glob("*.pw"):
        path.unlink()
    server = serve("p")
    while not server.ask("status")["hasModel"]:
        assert not server.ask("status")["error"]
        time.sleep(0.2)
