"""The seccomp filter, which denies the system calls that no bot needs."""

import errno
import os
import signal
import socket

from bots.judge.machine import SandboxError

_DENIED = """
    acct add_key bpf chroot delete_module fanotify_init finit_module fsconfig fsmount fsopen fspick
    init_module ioperm iopl kexec_file_load kexec_load keyctl modify_ldt mount move_mount
    name_to_handle_at open_by_handle_at open_tree perf_event_open pivot_root process_vm_readv
    process_vm_writev ptrace quotactl reboot request_key setns swapoff swapon syslog umount2 unshare
    userfaultfd
"""
# These would get a bot a second core, a larger share of its own, or memory that is not counted.
_UNFAIR = """
    io_uring_enter io_uring_register io_uring_setup memfd_create mq_open msgget sched_setaffinity
    semget setsid shmget
"""
_AN_INT = 0xFFFF_FFFF  # the kernel ignores the rest of such an argument, and so must a rule


def compiled_filter(*, for_a_bot: bool) -> bytes:
    """A denied call looks like one that the kernel lacks, which libraries can do without."""
    try:
        import pyseccomp as seccomp
    except RuntimeError:
        raise SandboxError("A judge needs libseccomp: `apt install libseccomp2`.") from None
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in (_DENIED + _UNFAIR).split():
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), name)
    rules.add_rule(seccomp.ERRNO(errno.EPERM), "socket", seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
    if for_a_bot:
        # If it could ignore SIGCHLD, the kernel would forget the CPU time of its dead children.
        # The call must seem to succeed, or Go and Node.js would not start.
        is_for_children = seccomp.Arg(0, seccomp.MASKED_EQ, _AN_INT, signal.SIGCHLD)
        rules.add_rule(
            seccomp.ERRNO(0), "rt_sigaction", is_for_children, seccomp.Arg(1, seccomp.NE, 0)
        )
    with os.fdopen(os.memfd_create("filter"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
