op:
  language: ascendc
  after_matmul: [softmax, pertoken-quant]
