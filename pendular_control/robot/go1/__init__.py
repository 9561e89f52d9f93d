"""A real Go1 over its low-level UDP protocol, and an emulator of one."""
