"""Parsing a million words, file to file, beside UDPipe 1.

python benchmarks/parsing_speed.py [LANGUAGE]
"""

import re
import sys

from harness import PARTWISE, UDPIPE, data, measure, print_table, scratch, udpipe_model

import partwise as pw

language = sys.argv[1] if len(sys.argv) > 1 else "en"
train, source = (data(f"ud/{language}/{part}.conllu") for part in ("train", "test"))
big, parsed, model = scratch("million.conllu"), scratch("parsed.conllu"), scratch("speed.pw")
test = pw.read(source)
copies = -(-1_000_000 // sum(map(len, test)))
pw.write(list(test) * copies, big)

peer, _ = udpipe_model(language)
costs = {
    "UDPipe, default": measure(*UDPIPE, "parse", peer, big, parsed),
    "UDPipe, greedy": measure(*UDPIPE, "parse", peer, big, parsed, "beam_search=1"),
}
unlabelled = scratch("unlabelled.conllu")
unlabelled.write_text(
    re.sub(r"(?m)^((?:[^\t\n]*\t){7})[^\t\n]*", r"\1_", train.read_text("utf-8")), "utf-8"
)
for learner, arguments in {
    "auto": [train],
    "searn": [train, "--learner", "searn"],
    "first order, unlabelled": [unlabelled, "--learner", "mira", "--order", 1],
}.items():
    measure(*PARTWISE, "train", "parser", *arguments, "-o", model)
    measure(*PARTWISE, "predict", model, source, "-o", parsed)
    costs[learner] = measure(*PARTWISE, "predict", model, big, "-o", parsed, "--jobs", 1)

print_table(
    {
        name: {
            "thousand words/s": copies * sum(map(len, test)) / cost.cpu_seconds / 1000,
            "times UDPipe's default": costs["UDPipe, default"].cpu_seconds / cost.cpu_seconds,
            "times its greedy": costs["UDPipe, greedy"].cpu_seconds / cost.cpu_seconds,
            "MB": cost.megabytes,
        }
        for name, cost in costs.items()
    }
)
