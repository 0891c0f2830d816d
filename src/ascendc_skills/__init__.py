"""Agent skills for Ascend C kernels, and the emulator that checks them."""
