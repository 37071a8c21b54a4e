"""Prints, for each EGL device, the number of its GPU or "cpu". With --state, then whether that has started CUDA."""

import ctypes
import sys
from ctypes import CFUNCTYPE, byref, c_int, c_ssize_t, c_void_p

EGL_CUDA_DEVICE_NV = 0x323A

find = CFUNCTYPE(c_void_p, ctypes.c_char_p)(("eglGetProcAddress", ctypes.CDLL("libEGL.so.1")))
query_devices = CFUNCTYPE(c_int, c_int, c_void_p, c_void_p)(find(b"eglQueryDevicesEXT"))
query_attribute = CFUNCTYPE(c_int, c_void_p, c_int, c_void_p)(find(b"eglQueryDeviceAttribEXT"))

devices, count, gpu = (c_void_p * 64)(), c_int(), c_ssize_t()
query_devices(len(devices), devices, byref(count))
for device in devices[: count.value]:
    print(gpu.value if query_attribute(device, EGL_CUDA_DEVICE_NV, byref(gpu)) else "cpu")
if "--state" in sys.argv:
    print("started" if ctypes.CDLL("libcuda.so.1").cuDeviceGetCount(byref(count)) == 0 else "untouched")
