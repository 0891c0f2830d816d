op:
  language: ascendc
  after_matmul: [glu, pertoken-quant]
