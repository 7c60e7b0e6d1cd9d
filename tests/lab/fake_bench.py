"""A runner for `tune` that measures nothing, and gives the speed-ups that a test has planted.

usage: fake_bench.py '{"search": [...], "final": [...]}' PROGRAM measure ...

A plug-in's name is its index in both lists. A null stands for a wrong result.
"""

import json
import sys
from pathlib import Path

planted = json.loads(sys.argv[1])
plugins = [int(Path(word).stem) for word in sys.argv if word.endswith(".so")]
speedups = [planted["final" if len(plugins) > 1 else "search"][plugin] for plugin in plugins]
scores = [
    {"fault": "", "ms": 1 / speedup, "speedup": speedup}
    if speedup
    else {"fault": "WRONG", "ms": 0, "speedup": 0}
    for speedup in speedups
]
times = {"shipped_ms": 1, "roofline_ms": 0.25}
print(json.dumps({"machine": "fake", "shipped": "fake", **times, "scores": scores}))
