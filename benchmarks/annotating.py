"""The annotation page: how soon it answers, and how many corrections its decoding saves.

    python benchmarks/annotating.py [latency | pins] [dev]

`latency` needs Chromium on the PATH. `dev` uses the treebanks on which the method was chosen.
"""

import shutil
import subprocess
import sys
import time

import numpy as np
from harness import PARTWISE, data, print_table, scratch

import partwise as pw
from partwise.annotating.tasks.conllu import drafts_of
from partwise.annotating.tasks.task import bare
from partwise.annotating.tasks.trees import Trees
from partwise.data.corpus import as_table

# Presses some keys, and waits for the frame after the element that `selector` finds is replaced.
TIMED = """([keys, selector]) => new Promise((resolve) => {
  const press = (key) => document.activeElement.dispatchEvent(
    new KeyboardEvent("keydown", { key, bubbles: true }));
  keys.slice(0, -1).forEach(press);
  const started = performance.now();
  press(keys.at(-1));
  const old = document.querySelector(selector);
  const look = () => old.isConnected ? requestAnimationFrame(look)
    : setTimeout(() => resolve(performance.now() - started));
  requestAnimationFrame(look);
})"""
ITEMS = 100


def session(page, *options):
    """Each item gets three new heads and is accepted, so that the trainer is nearly always busy."""
    shutil.rmtree(folder := scratch("project"), ignore_errors=True)
    command, started = [*PARTWISE, "annotate", folder, "-q", *options], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        page.goto(server.stdout.readline().strip())
        page.wait_for_selector(".heading", timeout=600_000)
        first, corrections, items, busy = time.perf_counter() - started, [], [], []
        for _ in range(ITEMS):
            for _ in range(3 * (page.locator(".word").count() > 3)):
                page.wait_for_timeout(100)
                corrections.append(page.evaluate(TIMED, [["h", "End", "Enter"], ".card"]))
                page.keyboard.press("ArrowRight")
            busy.append(page.locator(".light.busy").count())
            items.append(page.evaluate(TIMED, [["Enter"], ".card"]))
        server.terminate()
    return {
        "first item, s": first,
        **{f"correction, {p}th percentile, ms": np.percentile(corrections, p) for p in (50, 95)},
        **{f"next item, {p}th percentile, ms": np.percentile(items, p) for p in (50, 95)},
        "while training, %": 100 * np.mean(busy),
    }


def latency():
    """On 100,000 distinct sentences: English ones, each with a number in front."""
    from playwright.sync_api import sync_playwright

    train, text, few = pw.read(data("ud/en/train.conllu")), scratch("all.txt"), scratch("50.conllu")
    lines = [" ".join(each.words) for each in train]
    numbered = (f"In {n} {lines[n % len(lines)]}" for n in range(100_000))
    text.write_text("\n\n".join(numbered), "utf-8")
    pw.write(train[::250][:50], few)
    starts = {"from 50 trees": ("--annotated", few), "from english": ("--base", "english")}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        return {name: session(page, "--texts", text, *start) for name, start in starts.items()}


def corrections(task, model, gold, columns, decodes_again):
    """The annotator mends the first wrong label, column by column, until all are right.

    Without decoding again, that takes one correction for each label that is wrong at first.
    """
    task.guess(draft := bare(gold), model)
    count = 0
    while wrong := [
        (at, column, right.confirmed[column])
        for column in columns
        for at, (word, right) in enumerate(zip(draft.words, gold.words, strict=True))
        if word.shown(column) != right.confirmed[column]
    ]:
        if not decodes_again:
            return len(wrong)
        at, column, label = wrong[0]
        task.set(draft, at, at, column, label)
        task.guess(draft, model)
        count += 1
    return count


def pins():
    """The percentage of corrections saved on 100 test sentences, by a pipeline from 50 trees."""
    names = ["ud/sv", "ud/pt"] if "dev" in sys.argv else ["ud/en", "ud/de", "ud/es", "ud/tr"]
    views = {"tags, heads and relations": ["upos", "head", "deprel"], "heads": ["head"]}
    rows = {}
    for name in names:
        task, saved = Trees(name[3:]), {view: [] for view in views}
        train, test = (pw.read(data(f"{name}/{part}.conllu")) for part in ("train", "test"))
        for seed in range(3):
            random = np.random.default_rng(seed)
            few = train[np.sort(random.permutation(len(train))[:50])]
            model = pw.Pipeline(language=task.language, n_jobs=1).fit(few)
            gold = list(drafts_of(as_table(test[random.permutation(len(test))[:100]]), True))
            for view, columns in views.items():
                plain, pinned = (
                    sum(corrections(task, model, each, columns, again) for each in gold)
                    for again in (False, True)
                )
                saved[view].append(100 * (1 - pinned / plain))
        rows[name] = {view: np.mean(each) for view, each in saved.items()}
        rows[name] |= {f"{view}, ±": np.std(each) for view, each in saved.items()}
    return rows


if __name__ == "__main__":
    for kind in [each for each in (latency, pins) if each.__name__ in sys.argv] or (latency, pins):
        print_table(kind())
