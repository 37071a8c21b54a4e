// The part of CUDA's driver API that Tessera calls, declared here so that building needs no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::cuda {

using Address = uint64_t;  // in the GPU's memory
using ContextHandle = struct OpaqueContext*;
using StreamHandle = struct OpaqueStream*;
using ModuleHandle = struct OpaqueModule*;
using PoolHandle = struct OpaquePool*;
using PhysicalHandle = uint64_t;
using Kernel = struct OpaqueKernel*;

enum class Result : int {
    Success = 0,
    InvalidValue = 1,
    OutOfMemory = 2,
    NotInitialized = 3,
    NoDevice = 100,
    InvalidDevice = 101,
    InvalidContext = 201,
    InvalidPtx = 218,
    NotFound = 500,
    NotReady = 600,
    IllegalAddress = 700,
    IllegalInstruction = 715,
    MisalignedAddress = 716,
    LaunchFailed = 719,
};

enum class DeviceAttribute : int {
    Multiprocessors = 16,
    ComputeMode = 20,
    ComputeMajor = 75,
    ComputeMinor = 76,
    HasMemoryPools = 115,
};
constexpr int kExclusiveProcess = 3;  // a compute mode

enum class CaptureMode : int { Global = 0, Relaxed = 2 };
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };

// The first is an int, and the others are uint64_t.
enum class PoolAttribute : int { WaitsForOtherStreams = 3, ReleaseThreshold = 4, Reserved = 5, Used = 7 };

// Of a pool of ordinary memory on one device.
struct PoolProperties {
    int allocationType = 1, handleTypes = 0, locationType = 1, device = 0;
    uint64_t reserved[9] = {};
};

constexpr int kFileDescriptorHandle = 1;

// Of ordinary memory on one device that can be passed to another process.
struct PhysicalProperties {
    int allocationType = 1, handleTypes = kFileDescriptorHandle, locationType = 1, device = 0;
    uint64_t reserved[2] = {};
};

// For one device to read and write.
struct MappingAccess {
    int locationType = 1, device = 0, flags = 3;
};

// Member, symbol and parameters. Each returns a Result.
#define TESSERA_CUDA_FUNCTIONS(X)                                                                                  \
    X(init, cuInit, (unsigned flags))                                                                              \
    X(getErrorString, cuGetErrorString, (Result result, const char** text))                                        \
    X(deviceGetCount, cuDeviceGetCount, (int* count))                                                              \
    X(deviceGet, cuDeviceGet, (int* device, int ordinal))                                                          \
    X(deviceGetName, cuDeviceGetName, (char* name, int bytes, int device))                                         \
    X(deviceGetAttribute, cuDeviceGetAttribute, (int* value, DeviceAttribute attribute, int device))               \
    X(primaryContextRetain, cuDevicePrimaryCtxRetain, (ContextHandle * context, int device))                       \
    X(contextPush, cuCtxPushCurrent_v2, (ContextHandle context))                                                   \
    X(contextPop, cuCtxPopCurrent_v2, (ContextHandle * context))                                                   \
    X(memGetInfo, cuMemGetInfo_v2, (size_t * free, size_t * total))                                                \
    X(memAlloc, cuMemAlloc_v2, (Address * address, size_t bytes))                                                  \
    X(memFree, cuMemFree_v2, (Address address))                                                                    \
    X(poolCreate, cuMemPoolCreate, (PoolHandle * pool, const PoolProperties* properties))                          \
    X(poolSetAttribute, cuMemPoolSetAttribute, (PoolHandle pool, PoolAttribute attribute, void* value))            \
    X(poolTrim, cuMemPoolTrimTo, (PoolHandle pool, size_t bytesToKeep))                                            \
    X(poolAlloc, cuMemAllocFromPoolAsync, (Address * address, size_t bytes, PoolHandle pool, StreamHandle stream)) \
    X(poolFree, cuMemFreeAsync, (Address address, StreamHandle stream))                                            \
    X(poolGetAttribute, cuMemPoolGetAttribute, (PoolHandle pool, PoolAttribute attribute, void* value))            \
    X(physicalGranularity, cuMemGetAllocationGranularity,                                                          \
      (size_t * bytes, const PhysicalProperties* properties, int option))                                          \
    X(physicalCreate, cuMemCreate,                                                                                 \
      (PhysicalHandle * memory, size_t bytes, const PhysicalProperties* properties, uint64_t flags))               \
    X(physicalRelease, cuMemRelease, (PhysicalHandle memory))                                                      \
    X(physicalExport, cuMemExportToShareableHandle,                                                                \
      (void* descriptor, PhysicalHandle memory, int type, uint64_t flags))                                         \
    X(physicalImport, cuMemImportFromShareableHandle, (PhysicalHandle * memory, void* descriptor, int type))       \
    X(addressReserve, cuMemAddressReserve,                                                                         \
      (Address * address, size_t bytes, size_t alignment, Address wanted, uint64_t flags))                         \
    X(addressFree, cuMemAddressFree, (Address address, size_t bytes))                                              \
    X(map, cuMemMap, (Address address, size_t bytes, size_t offset, PhysicalHandle memory, uint64_t flags))        \
    X(unmap, cuMemUnmap, (Address address, size_t bytes))                                                          \
    X(setAccess, cuMemSetAccess, (Address address, size_t bytes, const MappingAccess* access, size_t count))       \
    X(exchangeCaptureMode, cuThreadExchangeStreamCaptureMode, (CaptureMode * mode))                                \
    X(memHostAlloc, cuMemHostAlloc, (void** memory, size_t bytes, unsigned flags))                                 \
    X(hostRegister, cuMemHostRegister_v2, (void* memory, size_t bytes, unsigned flags))                            \
    X(hostUnregister, cuMemHostUnregister, (void* memory))                                                         \
    X(hostAddress, cuMemHostGetDevicePointer_v2, (Address * address, void* memory, unsigned flags))                \
    X(memFreeHost, cuMemFreeHost, (void* memory))                                                                  \
    X(copyToDevice, cuMemcpyHtoDAsync_v2, (Address to, const void* from, size_t bytes, StreamHandle stream))       \
    X(copyToHost, cuMemcpyDtoHAsync_v2, (void* to, Address from, size_t bytes, StreamHandle stream))               \
    X(copyOnDevice, cuMemcpyDtoDAsync_v2, (Address to, Address from, size_t bytes, StreamHandle stream))           \
    X(fillBytes, cuMemsetD8Async, (Address to, uint8_t value, size_t count, StreamHandle stream))                  \
    X(fillWords, cuMemsetD32Async, (Address to, uint32_t value, size_t count, StreamHandle stream))                \
    X(streamCreate, cuStreamCreateWithPriority, (StreamHandle * stream, unsigned flags, int priority))             \
    X(streamDestroy, cuStreamDestroy_v2, (StreamHandle stream))                                                    \
    X(streamQuery, cuStreamQuery, (StreamHandle stream))                                                           \
    X(streamSynchronize, cuStreamSynchronize, (StreamHandle stream))                                               \
    X(moduleLoad, cuModuleLoadDataEx,                                                                              \
      (ModuleHandle * module, const void* text, unsigned count, JitOption* options, void** values))                \
    X(moduleUnload, cuModuleUnload, (ModuleHandle module))                                                         \
    X(moduleGetKernel, cuModuleGetFunction, (Kernel * kernel, ModuleHandle module, const char* name))              \
    X(launch, cuLaunchKernel,                                                                                      \
      (Kernel kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,            \
       unsigned blockZ, unsigned sharedBytes, StreamHandle stream, void** arguments, void** extra))

}  // namespace tessera::cuda
