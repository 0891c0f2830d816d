dtype: float32
inputs:
  input0: [1024, 1000] # the gradient
  input1: [1024, 1000] # v, the running mean of its square
  input2: [1024, 1000] # m, its running mean
  input3: [1024, 1000] # the weight
  input4: [1] # the step size
  mul0_x: [1] # beta1
  mul1_x: [1] # 1 - beta1
  mul2_x: [1] # beta2
  mul3_x: [1] # 1 - beta2
  add2_y: [1] # epsilon
outputs:
  out0: input1 * mul2_x + input0 * input0 * mul3_x
  out1: input2 * mul0_x + input0 * mul1_x
  out2: input3 - out1 / (sqrt(out0) + add2_y) * input4
