# The broadcast capability contract, with its values for Ascend C. `ascendc-skills plan buffers` plans from this file.
#
# broadcast_in_copy   the copy from GM can repeat an element, so a broadcast input arrives at the tile's full size
# tile_axes           the most axes that one copy of a tile can cover
# alignment           bytes; a buffer's address and size are multiples of it
# fused_instructions  instructions that multiply and add in one step, and overwrite an operand with the sum
# register_chains     several operations can run as one step, with the values between them in registers
# registers           values that a chain can hold before it spills to UB and slows down
# vector_in_order     a vector instruction waits for earlier ones on the same memory, with no barrier

# region: values
2201:
  broadcast_in_copy: false # DataCopyPad places each element once, and the vector pipe repeats it
  tile_axes: 3
  alignment: 32
  fused_instructions: [MulAddDst, FusedMulAdd, Axpy]
  register_chains: false
  registers: 0
  vector_in_order: false # PipeBarrier<PIPE_V>
3510:
  broadcast_in_copy: true # NDDMA, with a source stride of 0
  tile_axes: 5
  alignment: 32
  fused_instructions: [MulAddDst, FusedMulAdd, Axpy]
  register_chains: true # asc_vf_call and AscendC::Reg
  registers: 32
  vector_in_order: true
# endregion: values
