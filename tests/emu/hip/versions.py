"""versions.py LIBRARY: loads HIP as Triton does, and prints what differs between its versions."""
import ctypes
import struct
import sys

hip = ctypes.CDLL(sys.argv[1])
version = ctypes.c_int()
assert hip.hipDriverGetVersion(ctypes.byref(version)) == 0

address = ctypes.c_void_p()
assert hip.hipGetProcAddress(b"hipGetDeviceProperties", ctypes.byref(address), 600, 0, None) == 0
properties = ctypes.create_string_buffer(b"!" * 1473)
assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(address.value)(properties, 0) == 0
assert properties.raw[1471:1473] == b"\0!"

pointer = ctypes.c_void_p()
attributes = (ctypes.c_int * 8)()
assert hip.hipMalloc(ctypes.byref(pointer), 4) == 0 and hip.hipPointerGetAttributes(attributes, pointer) == 0

# The offsets are those of warpSize and gcnArchName in hipDeviceProp_tR0600.
print(version.value // 10_000_000, struct.unpack_from("i", properties, 308)[0],
      properties.raw[1160:1166].decode(), attributes[0])
