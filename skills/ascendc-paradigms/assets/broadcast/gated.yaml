dtype: float16
inputs: {x: [7, 33, 129], gate: [33, 1], bias: [129]}
outputs:
  y: (x + bias) / (1 + exp(-gate))
