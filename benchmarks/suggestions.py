"""`suggest` against random choice, in simulation; and what `suggest` and `show` cost.

python benchmarks/suggestions.py [tagger | parser | cost] [LANGUAGE...]
"""

import sys
from functools import partial
from statistics import mean, stdev

import numpy as np
from harness import PARTWISE, data, kept, measure, print_table, scratch

import partwise as pw

SEEDS, POOL_WORDS, START = 3, 40_000, 250
BUDGETS = (500, 1000, 2000, 4000, 8000)


def within(sentences, words):
    """The first sentences, with as nearly this many words as can be."""
    lengths = np.array([len(each) for each in sentences])
    return sentences[: int((np.cumsum(lengths) - lengths / 2 <= words).sum())]


def simulate(kind, language, seed):
    """The treebank's own labels stand in for the annotator."""
    train, test = (pw.read(data(f"ud/{language}/{part}.conllu")) for part in ("train", "test"))
    shuffled = train[np.random.default_rng(seed).permutation(len(train))]
    gold = {tuple(each.words): each for each in within(shuffled, POOL_WORDS)}
    pool = pw.Corpus(gold.values())

    def trained(sentences):
        if kind == "tagger":
            return pw.Tagger(random_state=seed, n_jobs=1).fit(sentences, unlabeled=pool)
        return pw.Parser(random_state=seed, n_jobs=1).fit(sentences)

    budgets = (START, *BUDGETS, 2 * BUDGETS[-1])
    scores = {f"random {b}": 100 * trained(within(pool, b)).score(test) for b in budgets}
    model = trained(done := within(pool, START))
    for budget in BUDGETS:
        chosen = pw.suggest(model, pool, budget // 4, annotated=done)
        model = trained(done := within(done + [gold[tuple(s.words)] for s in chosen], budget))
        scores[f"suggested {budget}"] = 100 * model.score(test)
    return scores


def saving(runs):
    """How many fewer tokens reach the same score, as a geometric mean over the budgets."""
    budgets = (START, *BUDGETS, 2 * BUDGETS[-1])
    random = np.maximum.accumulate([mean(run[f"random {b}"] for run in runs) for b in budgets])
    reached = [mean(run[f"suggested {b}"] for run in runs) for b in BUDGETS]
    return 100 * (
        1 - np.exp(np.mean(np.log(BUDGETS) - np.interp(reached, random, np.log(budgets))))
    )


def row(kind, language):
    runs = [
        kept(f"suggest.{kind}.{language}.{seed}", partial(simulate, kind, language, seed))
        for seed in range(SEEDS)
    ]
    names = [f"{way} {budget}" for budget in (1000, 8000) for way in ("random", "suggested")]
    found = {name: mean(run[name] for run in runs) for name in names}
    return found | {"tokens saved, %": saving(runs), "sd": stdev(saving([run]) for run in runs)}


def cost():
    """On 100,000 distinct sentences: English ones, each with another's first word at its end."""
    train = pw.read(data("ud/en/train.conllu"))
    words = [each.words for each in train]
    text, pool, shown = scratch("pool.txt"), scratch("pool.conllu"), scratch("shown.conllu")
    lines = (
        " ".join([*words[n % len(words)], words[n // len(words)][0] + str(n // len(words))])
        for n in range(100_000)
    )
    text.write_text("\n".join(lines), "utf-8")
    tagger = pw.Tagger().fit(train[:500])
    parser = pw.Parser().fit(train[:500], tagger=tagger)
    tagger.save(first := scratch("suggest.tagger.pw"))
    parser.save(second := scratch("suggest.parser.pw"))
    pw.write(pw.read(text, format="tokens", tagger=tagger), pool)
    pw.write(train[:1000], gold := scratch("shown.gold.conllu"))
    pw.write(parser.predict(tagger.predict(train[:1000]), confidence=True), shown)
    pw.suggest(parser, train[:50], tagger=tagger)  # So that compiling is not timed.
    commands = {
        "predict, tagger, for comparison": ("predict", first, pool),
        "suggest, tagger": ("suggest", first, pool),
        "suggest, parser": ("suggest", second, pool),
        "suggest, both, from text": (
            "suggest",
            second,
            text,
            "--format",
            "lines",
            "--tagger",
            first,
        ),
        **{
            f"show, {s}": ("show", shown, "--gold", gold, "--as", s)
            for s in ("text", "svg", "html")
        },
    }
    print_table({name: measure(*PARTWISE, *own)._asdict() for name, own in commands.items()})


if __name__ == "__main__":
    usual = ["tagger", "parser", "cost"]
    chosen = [word for word in sys.argv[1:] if word not in usual] or ["ar", "en", "es", "tr"]
    for kind in [word for word in sys.argv[1:] if word in usual] or usual:
        if kind == "cost":
            cost()
        else:
            print_table({language: row(kind, language) for language in chosen})
