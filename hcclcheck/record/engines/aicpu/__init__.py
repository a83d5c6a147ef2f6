"""The tasks that the host or an AICPU kernel puts on a thread, one by one."""
