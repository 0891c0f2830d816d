"""Time one workload on the emulator, with all checks on, and print one JSON line like pallas_peer.py's."""

import argparse
import json
import resource
import statistics
import time

import numpy as np
from kernels import WORKLOADS

from ascendc_skills import npu as ac


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--elements", type=int, required=True)
    parser.add_argument("--cores", type=int, default=8)
    parser.add_argument("--warm-runs", type=int, default=9)
    args = parser.parse_args()
    kernel, n_inputs, reference, scalars = WORKLOADS[args.workload]
    inputs = [np.random.default_rng(seed).standard_normal(args.elements, np.float32) for seed in range(n_inputs)]

    def timed():
        """From host arrays to a host array, as Pallas is timed."""
        start = time.process_time()
        device = ac.Device(2201)
        output = device.allocate(4 * args.elements)
        device.launch(kernel, args.cores, *map(device.upload, inputs), output, *scalars(args.elements, args.cores))
        result = device.download(output, np.float32)
        seconds = time.process_time() - start
        assert not list(device.findings), next(iter(device.findings))
        return seconds, result

    first, result = timed()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # before the comparison's own arrays
    np.testing.assert_allclose(result, reference(*inputs), rtol=1e-5, atol=1e-8)
    warm = statistics.median(timed()[0] for _ in range(args.warm_runs))
    tensors = 4 * args.elements * (n_inputs + 1) / 2**20
    print(json.dumps({"first_run_cpu_s": first, "warm_run_cpu_s": warm, "peak_mb": peak, "tensors_mb": tensors}))


if __name__ == "__main__":
    main()
