// Loading libcuda.so.1, and turning its results into exceptions.
#include "devices/cuda/runtime/driver.h"

#include <dlfcn.h>

#include <array>
#include <new>
#include <utility>
#include <variant>

#include "support/text.h"

namespace tessera::cuda {
namespace {

// What the generated PTX and the fixed kernels are written for.
constexpr int kLeastComputeMajor = 7;

thread_local ContextHandle current = nullptr;

std::string describe(const Driver& functions, Result result) {
    const char* words = nullptr;
    functions.getErrorString(result, &words);
    return text("{} (CUDA error {})", words != nullptr ? words : "unknown error", static_cast<int>(result));
}

// libcuda opens its compiler on first use, and calls it even after exit() has destroyed it, which hangs or aborts.
// Opened now, it outlives the exit handlers that are added from here on.
void openCompiler() { dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_LAZY | RTLD_LOCAL); }

// The functions, or why there are none.
std::variant<Driver, std::string> findFunctions() {
    void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return text("NVIDIA's driver is not installed: {}", dlerror());
    Driver functions;
#define TESSERA_LOAD(member, symbol, parameters)                                              \
    functions.member = reinterpret_cast<decltype(functions.member)>(dlsym(library, #symbol)); \
    if (functions.member == nullptr) return "libcuda.so.1 is too old: it lacks " #symbol;
    TESSERA_CUDA_FUNCTIONS(TESSERA_LOAD)
#undef TESSERA_LOAD
    return functions;
}

std::variant<Driver, std::string> load() {
    std::variant<Driver, std::string> found = findFunctions();
    const Driver* functions = std::get_if<Driver>(&found);
    if (functions == nullptr) return found;
    const Result result = functions->init(0);
    if (result != Result::Success) return text("NVIDIA's driver does not start: {}", describe(*functions, result));
    openCompiler();
    return found;
}

const std::variant<Driver, std::string>& loaded() {
    static const auto* const kLoaded = new auto(load());
    return *kLoaded;
}

int deviceOf(unsigned ordinal) {
    const Driver& cu = driver();
    if (ordinal >= gpuCount()) throw Error(text("there is no GPU {}: CUDA sees {}", ordinal, gpuCount()));
    int device = 0;
    check(cu.deviceGet(&device, static_cast<int>(ordinal)));
    return device;
}

int attributeOf(int device, DeviceAttribute which) {
    int value = 0;
    check(driver().deviceGetAttribute(&value, which, device));
    return value;
}

bool isReady(Result result) {
    if (result != Result::NotReady) check(result);
    return result == Result::Success;
}

}  // namespace

const Driver& driver() {
    if (const auto* reason = std::get_if<std::string>(&loaded())) throw Error(*reason);
    return std::get<Driver>(loaded());
}

void check(Result result) {
    if (result == Result::OutOfMemory) throw std::bad_alloc();
    if (result != Result::Success) throw Error("the GPU failed: " + describe(driver(), result));
}

std::string driverPath() {
    const std::variant<Driver, std::string> found = findFunctions();
    const Driver* const functions = std::get_if<Driver>(&found);
    Dl_info library = {};
    return functions != nullptr && dladdr(reinterpret_cast<void*>(functions->init), &library) != 0 ? library.dli_fname
                                                                                                   : "";
}

unsigned gpuCount() {
    int count = 0;
    if (const auto* functions = std::get_if<Driver>(&loaded())) functions->deviceGetCount(&count);
    return static_cast<unsigned>(count);
}

std::string gpuName(unsigned ordinal) {
    std::array<char, 256> name = {};
    check(driver().deviceGetName(name.data(), name.size() - 1, deviceOf(ordinal)));
    return name.data();
}

bool isExclusive(unsigned ordinal) {
    return attributeOf(deviceOf(ordinal), DeviceAttribute::ComputeMode) == kExclusiveProcess;
}

Gpu::Gpu(unsigned ordinal) : device_(deviceOf(ordinal)) {
    const Driver& cu = driver();
    const auto attribute = [&](DeviceAttribute which) { return attributeOf(device_, which); };
    name_ = gpuName(ordinal);
    multiprocessors_ = static_cast<unsigned>(attribute(DeviceAttribute::Multiprocessors));
    if (const int major = attribute(DeviceAttribute::ComputeMajor); major < kLeastComputeMajor) {
        throw Error(text("{} has compute capability {}.{}, and {}.0 is the least", name_, major,
                         attribute(DeviceAttribute::ComputeMinor), kLeastComputeMajor));
    }
    if (attribute(DeviceAttribute::HasMemoryPools) == 0) throw Error(text("{} has no memory pools here", name_));
    if (const Result result = cu.primaryContextRetain(&context_, device_); result != Result::Success)
        throw Error(text("{} gives no context: {}", name_, describe(cu, result)));
}

// A failure here shows in the next call.
Gpu::Scope::Scope(ContextHandle context) : outer_(std::exchange(current, context)) {
    if (context == outer_) return;
    driver().contextPush(context);
    driver().exchangeCaptureMode(&outerMode_);
}

Gpu::Scope::~Scope() {
    if (std::exchange(current, outer_) == outer_) return;
    const Driver& functions = *std::get_if<Driver>(&loaded());
    ContextHandle popped = nullptr;
    functions.exchangeCaptureMode(&outerMode_);
    functions.contextPop(&popped);
}

Release::Release() : context(current) {}

void Release::operator()(StreamHandle stream) const {
    const Gpu::Scope scope(context);
    driver().streamDestroy(stream);
}

void Release::operator()(ModuleHandle module) const {
    const Gpu::Scope scope(context);
    driver().moduleUnload(module);
}

void Release::operator()(OpaqueMemory* memory) const {
    const Gpu::Scope scope(context);
    driver().memFree(reinterpret_cast<Address>(memory));
}

void Release::operator()(std::byte* pinned) const {
    const Gpu::Scope scope(context);
    driver().memFreeHost(pinned);
}

DeviceMemory::DeviceMemory(size_t bytes) : size_(bytes) {
    Address address = 0;
    if (bytes != 0) check(driver().memAlloc(&address, bytes));
    memory_.reset(reinterpret_cast<OpaqueMemory*>(address));  // NOLINT(performance-no-int-to-ptr)
}

PinnedMemory::PinnedMemory(size_t bytes) : size_(bytes) {
    constexpr unsigned kPortableAndMapped = 3;
    void* memory = nullptr;
    if (bytes != 0) check(driver().memHostAlloc(&memory, bytes, kPortableAndMapped));
    memory_.reset(static_cast<std::byte*>(memory));
}

Registration::Registration(std::span<std::byte> memory) {
    constexpr unsigned kMapped = 2;
    if (driver().hostRegister(memory.data(), memory.size(), kMapped) != Result::Success) return;
    memory_ = memory.data();
    driver().hostAddress(&address_, memory_, 0);
}

Registration::~Registration() {
    if (memory_ != nullptr) std::get_if<Driver>(&loaded())->hostUnregister(memory_);
}

Module::Module(const std::string& ptx) {
    std::array<char, 2048> log = {};
    std::array options = {JitOption::ErrorLog, JitOption::ErrorLogBytes};
    std::array<void*, 2> values = {log.data(),
                                   reinterpret_cast<void*>(log.size() - 1)};  // NOLINT(performance-no-int-to-ptr)
    ModuleHandle module = nullptr;
    const Result result = driver().moduleLoad(&module, ptx.c_str(), options.size(), options.data(), values.data());
    if (result != Result::Success && log[0] != 0)
        throw Error(text("CUDA refused a kernel: {}: {}", describe(driver(), result), log.data()));
    check(result);
    module_.reset(module);
}

Kernel Module::kernel(const char* name) const {
    Kernel kernel = nullptr;
    check(driver().moduleGetKernel(&kernel, module_.get(), name));
    return kernel;
}

Stream::Stream(bool isUrgent) {
    constexpr unsigned kNonBlocking = 1;
    StreamHandle stream = nullptr;
    check(driver().streamCreate(&stream, kNonBlocking, isUrgent ? -1 : 0));
    stream_.reset(stream);
}

void Stream::upload(Address to, const void* from, size_t bytes) const {
    check(driver().copyToDevice(to, from, bytes, handle()));
}
void Stream::download(void* to, Address from, size_t bytes) const {
    check(driver().copyToHost(to, from, bytes, handle()));
}
void Stream::copy(Address to, Address from, size_t bytes) const {
    check(driver().copyOnDevice(to, from, bytes, handle()));
}
void Stream::zero(Address to, size_t bytes) const { check(driver().fillBytes(to, 0, bytes, handle())); }
bool Stream::isIdle() const { return isReady(driver().streamQuery(handle())); }
void Stream::finish() const { check(driver().streamSynchronize(handle())); }

}  // namespace tessera::cuda
