"""The system calls that computing needs. All others fail: sockets, processes, signals, mounts, and the rest."""

import ctypes
import errno
import fcntl
import functools
import os
import socket
import termios

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, Arg

ALLOWED = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close dup dup2 dup3 sendfile pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync flock fadvise64
    brk mmap munmap mremap mprotect madvise msync mbind membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit sysinfo
    getpid getppid gettid getuid geteuid getgid getegid getgroups uname getrandom
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname
""".split()  # noqa: SIM905

WITH_NETWORK = ("connect", "getsockopt", "setsockopt", "getpeername", "shutdown", "sendmsg", "sendmmsg", "recvmsg")
# Not setsid or setpgid: whatever starts stays in the sandbox's process group, which is killed as one.
WITH_PROCESSES = (
    *("fork", "vfork", "execve", "wait4", "waitid", "close_range", "rt_sigsuspend", "rt_sigtimedwait"),
    *("getpgrp", "getpgid", "getsid", "getresuid", "getresgid"),
)

# Callers do without these when they are told that the system lacks them.
UNSUPPORTED = [f"{way}{verb}xattr" for way in ("", "l", "f") for verb in ("list", "get", "set", "remove")]
ABSENT = ("clone3", "copy_file_range", "pidfd_open")  # clone3's flags cannot be inspected

# Landlock does not govern these, yet copying a file calls them. They report success and do nothing.
IGNORED = ("chmod", "fchmod", "fchmodat", "utimensat", "umask")

CLONE_THREAD = 0x10000
CLONE_ELSEWHERE = 0x7E028000  # a new namespace of any kind, or another parent
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
FCNTL_COMMANDS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL),
    *(fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW),  # not F_SETOWN, which would send signals
)
IOCTL_COMMANDS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD, termios.TCGETS)


def _filter(allow: frozenset[str], signals: bool) -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(action: int, name: str, *conditions: Arg) -> None:
        if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:  # not every CPU has every call
            rules.add_rule(action, number, *conditions)

    for name in ALLOWED:
        add(seccomp.ALLOW, name)
    for name in IGNORED:
        add(seccomp.ERRNO(0), name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Older Landlock lets a file be emptied by opening it to read with O_TRUNC.
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            add(seccomp.ALLOW, name, Arg(flags, MASKED_EQ, mask, value))
    for name, commands in (("fcntl", FCNTL_COMMANDS), ("ioctl", IOCTL_COMMANDS)):
        for command in commands:
            add(seccomp.ALLOW, name, Arg(1, EQ, command))
    add(seccomp.ALLOW, "prlimit64", Arg(0, EQ, 0))
    for number, names in ((errno.ENOTSUP, UNSUPPORTED), (errno.ENOSYS, ABSENT)):
        for name in names:
            add(seccomp.ERRNO(number), name)
    # asyncio needs a connected pair. A stream pair cannot be pointed anywhere else.
    add(seccomp.ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    if "network" in allow:
        for name in WITH_NETWORK:
            add(seccomp.ALLOW, name)
        for family in (socket.AF_INET, socket.AF_INET6):  # not Unix sockets, which are files that Landlock leaves open
            add(seccomp.ALLOW, "socket", Arg(0, EQ, family))
    if "processes" in allow:
        for name in WITH_PROCESSES:
            add(seccomp.ALLOW, name)
        add(seccomp.ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_ELSEWHERE, 0))
        add(seccomp.ALLOW if signals else seccomp.ERRNO(errno.ESRCH), "kill")
    else:
        add(seccomp.ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    return rules


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


@functools.cache
def _compile(allow: frozenset[str], signals: bool) -> _Program:
    source, sink = os.pipe()  # the longest filter that Linux takes fits in one
    with open(source, "rb") as reading:
        with open(sink, "wb") as writing:
            _filter(allow, signals).export_bpf(writing)
        instructions = reading.read()
    return _Program(len(instructions) // 8, instructions)


_compile(frozenset(), False)  # once, in the warm process, since compiling takes longer than loading
_LIBC = ctypes.CDLL(None, use_errno=True)


def load_filter(allow: frozenset[str], signals: bool) -> None:
    program = _compile(allow, signals)
    no_new_privileges = _LIBC.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if no_new_privileges or _LIBC.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0):
        raise OSError(ctypes.get_errno(), "cannot load a seccomp filter")
