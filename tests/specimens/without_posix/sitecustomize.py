"""On PYTHONPATH, it shows saltpan's own modules a standard library that has only what Windows has.

Other modules see the real one, which they need in order to work at all.
"""

import builtins
import sys
import types

_NO_MODULE = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "termios", "tty"}
_NO_NAME = {
    "os": "fork forkpty killpg setsid setpgid getpgid getuid geteuid chown fchmod mkfifo nice pread"
    " pwrite sched_getaffinity set_blocking sysconf uname wait wait4 O_NONBLOCK O_NOFOLLOW WNOHANG",
    "select": "poll epoll select",
    "signal": "alarm pthread_sigmask setitimer SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGSTOP",
    "sys": "",
}
_real_import = builtins.__import__


class _Reduced(types.ModuleType):
    def __getattr__(self, name):
        if name in _NO_NAME[self.__name__].split():
            raise AttributeError(f"Windows has no {self.__name__}.{name}")
        if (self.__name__, name) == ("sys", "platform"):
            return "win32"
        return getattr(sys.modules[self.__name__], name)


def _import(name, globals=None, locals=None, fromlist=(), level=0):
    module = _real_import(name, globals, locals, fromlist, level)
    if not (globals or {}).get("__name__", "").startswith("saltpan."):
        return module
    if name in _NO_MODULE:
        raise ModuleNotFoundError(f"Windows has no {name}")
    return _Reduced(name) if name in _NO_NAME else module


builtins.__import__ = _import
