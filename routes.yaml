routes:
  skills:
    ascendc-fundamentals:
      - when: You need the cores, memories and pipes of a chip, or how the two chips differ
        page: skills/ascendc-fundamentals/references/machine.md
      - when: You are starting a kernel and want a complete, correct skeleton
        page: skills/ascendc-fundamentals/references/first-kernel.md
      - when: You place SetFlag, WaitFlag or PipeBarrier by hand, or choose event ids
        page: skills/ascendc-fundamentals/references/pipes-and-flags.md
      - when: You use TQue, TQueBind or TBuf, and need to know what they order
        page: skills/ascendc-fundamentals/references/queues.md
      - when: You use GetValue or SetValue, or one core must see what another wrote
        page: skills/ascendc-fundamentals/references/scalar-and-cross-core.md
      - when: You set the lengths, strides or padding of a copy
        page: skills/ascendc-fundamentals/references/copies.md
      - when: You set the mask, repeats or strides of a vector instruction
        page: skills/ascendc-fundamentals/references/masks-and-repeats.md
      - when: You sum, cast or compare results in half or bfloat16
        page: skills/ascendc-fundamentals/references/precision.md
    ascendc-performance:
      - when: You divide rows or elements among cores
        page: skills/ascendc-performance/references/core-split.md
      - when: Items differ in cost, so equal counts leave cores idle
        page: skills/ascendc-performance/references/cost-balance.md
      - when: Copies and compute do not overlap
        page: skills/ascendc-performance/references/double-buffer.md
      - when: The length is no multiple of the tile, the cores or 32 B
        page: skills/ascendc-performance/references/tail-block.md
      - when: A tail must be stored with whole-block copies alone
        page: skills/ascendc-performance/references/tail-gather-mask.md
      - when: You are about to store a tail with an atomic add
        page: skills/ascendc-performance/references/tail-atomic.md
      - when: A mean, variance or maximum runs over padded rows
        page: skills/ascendc-performance/references/tail-statistics.md
      - when: Several axes are tiled, and each has a tail
        page: skills/ascendc-performance/references/tail-multi-axis.md
      - when: Pooling windows are uneven or overlap
        page: skills/ascendc-performance/references/pooling-windows.md
      - when: Cores add into shared outputs, and results must repeat bit for bit
        page: skills/ascendc-performance/references/deterministic.md
      - when: You tile the rows of a matrix for an elementwise kernel
        page: skills/ascendc-performance/references/case-elementwise-rows.md
      - when: You split the rows of a matmul over cores
        page: skills/ascendc-performance/references/case-matmul-rows.md
      - when: You apply a causal mask to tiles of attention scores
        page: skills/ascendc-performance/references/case-causal-mask.md
  paradigms:
    Elementwise: [skills/ascendc-fundamentals/references/first-kernel.md]
