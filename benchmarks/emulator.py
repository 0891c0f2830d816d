"""Time one workload on the emulator, with all checks on, and print one JSON line like pallas_peer.py's."""

import argparse
import gc
import json
import os
import resource
import statistics
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

import numpy as np
from kernels import WORKLOADS

from ascendc_skills import npu as ac


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--elements", type=int, required=True)
    parser.add_argument("--cores", type=int, default=8)
    parser.add_argument("--chip", default="2201")
    parser.add_argument("--warm-runs", type=int, default=9)
    args = parser.parse_args()
    inputs, call, reference, tolerance = WORKLOADS[args.workload](args.elements, args.cores)

    def timed():
        """From host arrays to a host array, as Pallas is timed."""
        gc.collect()  # the run before is no part of this one
        start = time.process_time()
        device = ac.Device(args.chip)
        output = device.allocate(inputs[0].nbytes)
        device.launch(*call(*map(device.upload, inputs), output))
        result = device.download(output, inputs[0].dtype)
        seconds = time.process_time() - start
        assert not list(device.findings), next(iter(device.findings))
        return seconds, result

    first, result = timed()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # before the comparison's own arrays
    np.testing.assert_allclose(result, reference(*inputs), *tolerance)
    warm = statistics.median(timed()[0] for _ in range(args.warm_runs))
    tensors = inputs[0].nbytes * (len(inputs) + 1) / 2**20
    print(json.dumps({"first_run_cpu_s": first, "warm_run_cpu_s": warm, "peak_mb": peak, "tensors_mb": tensors}))


if __name__ == "__main__":
    main()
