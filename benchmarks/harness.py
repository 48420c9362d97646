"""What every benchmark shares: the corpora, a scratch folder, and timing of whole commands."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
SCRATCH = Path(os.environ.get("PARTWISE_SCRATCH", HERE / "scratch"))
PARTWISE = (sys.executable, "-m", "partwise")
UDPIPE = (sys.executable, HERE / "udpipe_peer.py")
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
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=log,
            stderr=log,
            env=os.environ | ONE_THREAD | environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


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
