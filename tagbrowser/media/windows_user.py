"""Asks Windows who the user is."""

import ctypes
import sys
from functools import cache

from tagbrowser.errors import MediaError

_THIS_PROCESS, _TOKEN_QUERY, _TOKEN_USER = -1, 8, 1


@cache
def identifier() -> str:
    """Return the security identifier, such as S-1-5-21-…, that names this user's part of the Recycle Bin."""
    if sys.platform != "win32":
        raise NotImplementedError
    security, kernel = ctypes.WinDLL("advapi32"), ctypes.WinDLL("kernel32")
    token, text, size = ctypes.c_void_p(), ctypes.c_wchar_p(), ctypes.c_ulong()
    user = (ctypes.c_void_p * 32)()  # the identifier's address, and then room for it
    try:
        if not (
            security.OpenProcessToken(ctypes.c_void_p(_THIS_PROCESS), _TOKEN_QUERY, ctypes.byref(token))
            and security.GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(size))
            and security.ConvertSidToStringSidW(ctypes.c_void_p(user[0]), ctypes.byref(text))
        ):
            raise MediaError("Windows does not say which Recycle Bin is yours.")
        return str(text.value)
    finally:
        kernel.LocalFree(text)
        kernel.CloseHandle(token)
