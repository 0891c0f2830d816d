// Every file is compiled with emu/registry.h, which holds what a kernel needs of this header.
