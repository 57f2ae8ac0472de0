"""Stands in for CybORG's Python, by repeating what the real driver answered to the same requests.

The checkout's `conversation.json.gz` lists [request, arguments, reply].
"""

import gzip
import json
import sys
from pathlib import Path

with gzip.open(Path(sys.argv[-1]) / "conversation.json.gz") as file:
    about, *episode = json.load(file)
turns = iter(episode)
for line in sys.stdin:
    asked = json.loads(line)
    *expected, reply = about if asked[0] == "about" else next(turns, ("no more", None))
    if asked != expected:
        sys.exit(f"the conversation has {expected}")
    print(json.dumps(reply), flush=True)
