"""Try an install as a new user would. Run it with that environment's Python, in an empty folder."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PARTWISE = Path(sys.executable).with_name("partwise")
fetch = build_opener(ProxyHandler({})).open

Path("book.txt").write_text("The children are reading old books.\n")
parsed = subprocess.check_output([PARTWISE, "predict", "english", "book.txt"], text=True)
assert "\tchildren\tchild\tNOUN\t" in parsed, parsed
subprocess.run([PARTWISE, "demo"], check=True)

command = [PARTWISE, "annotate", "project", "--texts", "book.txt", "--base", "english"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = server.stdout.readline().strip()
        files = re.findall(r'"(\w+\.(?:js|css))"', fetch(address).read().decode())
        assert "main.js" in files
        for name in files:  # The list grows by the modules that each script imports.
            content = fetch(address + name).read().decode()
            files += sorted(set(re.findall(r'from "\./(\w+\.js)"', content)) - set(files))
        words = json.load(fetch(address + "api/next", b"{}"))["item"]["words"]
        assert words[1]["cells"]["deprel"]["label"] == "nsubj", words
    finally:
        server.kill()
print(f"The English model, the demo and the page's {len(files)} files work.")
