"""How long the shortest commands take, beside Python importing Numba and nothing else.

python benchmarks/start_up.py
"""

import sys
import tempfile

from harness import PARTWISE, data, measure, print_table, scratch

import partwise as pw

model, sentence = scratch("start.pw"), scratch("sentence.conllu")
measure(*PARTWISE, "train", "parser", data("ud/en/train.conllu"), "-o", model, "--learner", "searn")
pw.write(pw.read(data("ud/en/test.conllu"))[:1], sentence)
commands = {
    "import numba": (sys.executable, "-c", "import numba"),
    "--help": (*PARTWISE, "--help"),
    "predict, one sentence": (*PARTWISE, "predict", model, sentence),
    "demo, warm": (*PARTWISE, "demo"),
}
seconds = {name: min(measure(*words).seconds for _ in range(5)) for name, words in commands.items()}
with tempfile.TemporaryDirectory() as empty:
    seconds["demo, first ever"] = measure(*PARTWISE, "demo", NUMBA_CACHE_DIR=empty).seconds
print_table(
    {
        name: {"seconds": taken, "times import numba": taken / seconds["import numba"]}
        for name, taken in seconds.items()
    }
)
