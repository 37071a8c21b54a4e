#include "winsys/platform/wayland/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdlib>
#include <string_view>

#include "support/file_descriptor.h"

namespace tessera::wayland {
namespace {

// A global's name is never zero.
constexpr wl_registry_listener kFindSharedMemory = {
    .global =
        [](void* found, wl_registry*, uint32_t name, const char* interface, uint32_t) {
            if (std::string_view(interface) == "wl_shm") *static_cast<uint32_t*>(found) = name;
        },
    .global_remove = [](void*, wl_registry*, uint32_t) {}};

constexpr wl_buffer_listener kNoteRelease = {
    .release = [](void* buffer, wl_buffer*) { static_cast<Buffer*>(buffer)->isHeld = false; }};

// The space is reserved, since a full file system would otherwise be a SIGBUS.
FileDescriptor createFile(size_t bytes) {
    FileDescriptor file(memfd_create("tessera-frame", MFD_CLOEXEC));
    if (!file) {
        const char* folder = std::getenv("XDG_RUNTIME_DIR");
        file = FileDescriptor(open(folder ? folder : "/dev/shm", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
    }
    if (!file || bytes > INT32_MAX) throw std::bad_alloc();
    int error = EINTR;
    while (error == EINTR) error = posix_fallocate(file.get(), 0, static_cast<off_t>(bytes));
    if (error != 0) throw std::bad_alloc();
    return file;
}

}  // namespace

SharedMemory::SharedMemory(wl_display* display) : events_(display) {
    if (events_.isBroken()) return;
    const Proxy registry =
        create(events_.wrap(display).get(), WL_DISPLAY_GET_REGISTRY, client().wl_registry_interface, nullptr);
    uint32_t name = 0;
    listen(registry, kFindSharedMemory, &name);
    events_.roundTrip();
    if (name == 0 || events_.isBroken()) return;
    global_ = create(registry.get(), WL_REGISTRY_BIND, client().wl_shm_interface, name, "wl_shm", 1u, nullptr);
}

Buffer::Buffer(const Wrapper& sharedMemory, winsys::Size size, bool hasAlpha)
    : stale{.width = static_cast<int32_t>(size.width), .height = static_cast<int32_t>(size.height)},
      size_(size),
      pixels_(nullptr, Unmap{rowBytes(kLayout, size.width) * size.height}) {
    const size_t bytes = pixels_.get_deleter().bytes;
    const FileDescriptor file = createFile(bytes);
    void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    pixels_.reset(static_cast<std::byte*>(mapping));

    const Proxy pool = create(sharedMemory.get(), WL_SHM_CREATE_POOL, client().wl_shm_pool_interface, nullptr,
                              file.get(), static_cast<int32_t>(bytes));
    const auto stride = static_cast<int32_t>(rowBytes(kLayout, size.width));
    const uint32_t format = hasAlpha ? WL_SHM_FORMAT_ARGB8888 : WL_SHM_FORMAT_XRGB8888;
    proxy_ = create(pool.get(), WL_SHM_POOL_CREATE_BUFFER, client().wl_buffer_interface, nullptr, 0, size.width,
                    size.height, stride, format);
    send(pool.get(), WL_SHM_POOL_DESTROY);
    listen(proxy_, kNoteRelease, this);
}

void Buffer::Unmap::operator()(std::byte* pixels) const { munmap(pixels, bytes); }

}  // namespace tessera::wayland
