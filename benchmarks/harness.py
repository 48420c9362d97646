"""What every benchmark shares: the corpora, a scratch folder, and timing of whole commands."""

import hashlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
SCRATCH = Path(os.environ.get("PARTWISE_SCRATCH", HERE / "scratch"))
PARTWISE = (sys.executable, "-m", "partwise")
UDPIPE = (sys.executable, HERE / "udpipe_peer.py")
CRFSUITE = (sys.executable, HERE / "crfsuite_peer.py")
LANGUAGES = ["ar", "bg", "cs", "da", "de", "en", "es", "ja", "nl", "pt", "sl", "sv", "tr", "zh"]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def data(name: str) -> Path:
    if "PARTWISE_DATA" not in os.environ:
        sys.exit("Set PARTWISE_DATA to the folder of corpora; docs/benchmarks.md lists them.")
    return Path(os.environ["PARTWISE_DATA"]) / name


def scratch(name: str) -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / name


def measure(*command: object, **environment: str) -> Cost:
    """Run a command on one thread, and stop with its output if it fails."""
    # A child inherits its parent's peak memory, so a small process stands in between.
    done = subprocess.run(
        [sys.executable, __file__, *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | ONE_THREAD | environment,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*json.loads(done.stdout))


def kept(name: str, run: Callable[[], dict[str, float]], peer: bool = False) -> dict[str, float]:
    """A result, computed once. Those of partwise are computed again when its source changes."""
    sources = [] if peer else sorted((HERE.parent / "src").rglob("*.py"))
    stamp = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]
    record = scratch(f"{name}.{stamp}.json")
    if not record.exists():
        record.write_text(json.dumps(run()))
    return json.loads(record.read_text())


def print_table(rows: Mapping[str, Mapping[str, float]]) -> None:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    print("| | " + " | ".join(columns) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for name, row in rows.items():
        cells = [f"{row[column]:,.2f}" if column in row else "" for column in columns]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def udpipe_model(language: str) -> tuple[Path, Cost]:
    """UDPipe's parser for a treebank and what training it cost. Kept: English takes an hour."""
    model, record = scratch(f"{language}.udpipe"), scratch(f"{language}.udpipe.json")
    if not record.exists():
        cost = measure(*UDPIPE, "train", data(f"ud/{language}/train.conllu"), model)
        record.write_text(json.dumps(cost))
    return model, Cost(*json.loads(record.read_text()))


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)))
