"""Factor graphs: python benchmarks/graphs.py snakes|loopy|junction|digits"""

import json
import sys
import time

import numpy as np
from harness import data, measure, print_table, scratch

import partwise as pw
from partwise.structures import FactorGraph

COLOURS = [[0, 0, 255], [0, 255, 0], [0, 255, 255], [255, 0, 0], [255, 255, 0]]


def snakes(part):
    """A cell's features are the one-hot colours of its 3 × 3 neighbourhood."""
    X, y = [], []
    for line in data(f"snakes/{part}.jsonl").read_text().splitlines():
        grid = json.loads(line)
        colours = np.array([[COLOURS.index(cell) for cell in row] for row in grid["rgb"]])
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(colours, 1), (3, 3))
        X.append(pw.grid_graph(np.eye(len(COLOURS))[windows].reshape(*colours.shape, -1)))
        y.append(np.array(grid["labels"]))
    return X, y


def train_snakes(learner, seed):
    model = pw.GraphLabeler(learner=learner, random_state=int(seed), n_jobs=1)
    model.fit(*snakes("train")).save(scratch("snakes.pw"))


def compare_snakes():
    X, y = snakes("test")
    for learner in ("crf", "mira"):  # So that compiling is not timed.
        pw.GraphLabeler(learner=learner, iterations=1).fit(X[:3], y[:3])
    rows = {}
    for learner, seed in [("auto", 0), ("auto", 1), ("auto", 2), ("mira", 0)]:
        cost = measure(sys.executable, __file__, "train", learner, seed)
        accuracy = 100 * pw.load(scratch("snakes.pw")).score(X, y)
        rows[f"{learner}, seed {seed}"] = {"accuracy": accuracy, **cost._asdict()}
    print_table(rows)


def grid(side, states, random):
    edges = pw.grid_graph(np.zeros((side, side)))[1]
    nodes = np.arange(side * side)[:, None]
    factors = [
        (own, random.normal(size=(len(own), *[states] * own.shape[1]))) for own in (nodes, edges)
    ]
    return [states] * len(nodes), factors


def seconds(function, *arguments):
    """The least of three runs, and the result."""
    times = []
    for _ in range(3):
        started, result = time.process_time(), function(*arguments)
        times.append(time.process_time() - started)
    return min(times), result


def loopy():
    rows = {}
    for side in (75, 150, 300):
        problem = grid(side, 5, np.random.default_rng(0))
        graph = FactorGraph(*problem, inference="loopy", sweeps=20, tolerance=0)
        edges, summing = len(problem[1][1][0]), seconds(graph.marginals)[0]
        rows[f"{side} × {side}"] = {
            "sum-product, s": summing,
            "µs an edge": 1e6 * summing / edges,
            "max-product, s": seconds(graph.best)[0],
        }
    print_table(rows)


def agrum_field(states, factors):
    import pyagrum

    field = pyagrum.MarkovRandomField()
    for variable, count in enumerate(states):
        field.add(f"v{variable}", count)
    for scopes, tables in factors:
        for scope, table in zip(scopes, tables, strict=True):
            # In pyAgrum the first variable runs fastest.
            added = field.addFactor([f"v{variable}" for variable in scope])
            order = [[f"v{variable}" for variable in scope].index(name) for name in added.names]
            added.fillWith(np.exp(table.transpose(order[::-1])).reshape(-1).tolist())
    return field


def agrum_marginals(field):
    import pyagrum

    engine = pyagrum.ShaferShenoyMRFInference(field)
    engine.setNumberOfThreads(1)
    engine.makeInference()
    return np.array([engine.posterior(f"v{at}").toarray() for at in range(field.size())])


def our_marginals(problem):
    return FactorGraph(*problem, inference="junction-tree").marginals().variables


def junction():
    random = np.random.default_rng(0)
    tree = np.array([[random.integers(node), node] for node in range(1, 200)])
    triples = np.unique([np.sort(random.choice(50, 3, False)) for _ in range(45)], axis=0)
    problems = {
        "tree, 200 × 5 states": ([5] * 200, [(tree, random.normal(size=(199, 5, 5)))]),
        "45 triples, 50 × 2 states": (
            [2] * 50,
            [(triples, random.normal(size=(len(triples), 2, 2, 2)))],
        ),
        "6 × 6 grid, 5 states": grid(6, 5, random),
        "12 × 12 grid, 2 states": grid(12, 2, random),
        "9 × 9 grid, 3 states": grid(9, 3, random),
    }
    rows = {}
    for name, (states, factors) in problems.items():
        if factors[0][0].shape[1] > 1:
            factors.append((np.arange(len(states))[:, None], np.zeros((len(states), states[0]))))
        ours, found = seconds(our_marginals, (states, factors))
        theirs, right = seconds(agrum_marginals, agrum_field(states, factors))
        rows[name] = {
            "partwise, ms": 1000 * ours,
            "pyAgrum, ms": 1000 * theirs,
            "times as fast": theirs / ours,
            "log10 of the largest difference": np.log10(np.abs(found - right).max()),
        }
    print_table(rows)


def digit_sequences(images, digits, random):
    """Sequences of eight, which use each image once. Half the time, the next digit is one more."""
    pools = [list(random.permutation(np.flatnonzero(digits == each))) for each in range(10)]
    order, digit = [], 0
    while any(pools):
        digit = (digit + 1) % 10 if random.random() < 0.5 else random.integers(10)
        order += [pools[digit].pop()] if pools[digit] else []
    return [np.split(each[order], range(8, len(order), 8)) for each in (images, digits)]


def digits():
    """The first 1,200 of scikit-learn's images are for training, and the other 597 for testing."""
    from sklearn.datasets import load_digits
    from sklearn.svm import SVC

    images, labels = load_digits(return_X_y=True)
    train, test = ((images[part] / 16, labels[part]) for part in (np.s_[:1200], np.s_[1200:]))
    rows = {}
    for kernel in ("linear", "poly", "rbf"):
        runs = []
        for seed in range(5):
            random = np.random.default_rng(seed)
            chained = [digit_sequences(*each, random) for each in (train, test)]
            single = [(each[:, None], own[:, None]) for each, own in (train, test)]
            tagger = pw.Tagger(kernel=kernel, random_state=seed, n_jobs=1)
            runs.append([100 * tagger.fit(*a).score(*b) for a, b in (single, chained)])
        rows[kernel] = {"SVC": 100 * SVC(kernel=kernel).fit(*train).score(*test)}
        for name, own in zip(("single images", "sequences"), np.transpose(runs), strict=True):
            rows[kernel] |= {name: own.mean(), f"{name}, sd": own.std()}
    print_table(rows)


if __name__ == "__main__":
    commands = {"snakes": compare_snakes, "train": train_snakes, "loopy": loopy}
    (commands | {"junction": junction, "digits": digits})[sys.argv[1]](*sys.argv[2:])
