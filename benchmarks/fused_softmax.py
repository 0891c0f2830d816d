"""Time the fused softmax's largest case, with all checks on, beside plain numpy. Prints one JSON line."""

import json
import os
import resource
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

import numpy as np

from ascendc_skills import npu as ac
from ascendc_skills.checking import run
from ascendc_skills.checking.source import load_check
from ascendc_skills.paths import ROOT

check = load_check(ROOT / "checks" / "matmul" / "matmul_softmax.py")
case = check.case(ac.CHIPS[3510], np.random.default_rng(0), **check.full[0])

start = time.process_time()
logits = case.args["a"].astype(np.float32) @ case.args["b"][0].astype(np.float32)
exps = np.exp(logits - logits.max(axis=1, keepdims=True))
exps /= exps.sum(axis=1, keepdims=True)
middle = time.process_time()
findings = run(case, 3510).findings
end = time.process_time()

assert not findings, findings[0]
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps({"numpy_cpu_s": middle - start, "emulator_cpu_s": end - middle, "peak_mb": peak}))
