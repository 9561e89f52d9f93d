"""A real Go2 over its low-level DDS topics, and an emulator of one."""
