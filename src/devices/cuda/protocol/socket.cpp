#include "devices/cuda/protocol/socket.h"

#include <link.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "pipeline/device.h"
#include "support/text.h"

// The linker's name for the start of this library.
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;  // NOLINT

namespace tessera::cuda::protocol {
namespace {

struct Envelope {
    Envelope(void* message, size_t bytes) : body{message, bytes} {}

    iovec body;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control = {};
    msghdr header = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

// The linker leaves a hash of all the code among the notes.
Digest hashOfNotes() {
    const auto* const start = reinterpret_cast<const std::byte*>(&__ehdr_start);
    const std::span segments(reinterpret_cast<const ElfW(Phdr)*>(start + __ehdr_start.e_phoff), __ehdr_start.e_phnum);
    Digester hash;
    for (const ElfW(Phdr) & segment : segments)
        if (segment.p_type == PT_NOTE)
            hash.addAll(std::vector(start + segment.p_offset, start + segment.p_offset + segment.p_filesz));
    return hash.finish();
}

}  // namespace

void failWithErrno(const std::string& what) {
    std::array<char, 128> room = {};
    throw pipeline::DeviceError(text("{}: {}", what, strerror_r(errno, room.data(), room.size())));
}

const Digest& thisBuild() {
    static const Digest kBuild = hashOfNotes();
    return kBuild;
}

std::optional<pid_t> peerOfThisUser(const FileDescriptor& socket) {
    ucred peer = {};
    socklen_t size = sizeof peer;
    if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) return {};
    return peer.pid;
}

bool hasHungUp(const FileDescriptor& socket) {
    pollfd state = {socket.get(), POLLRDHUP, 0};
    return poll(&state, 1, 0) > 0;
}

bool sendWithFile(const FileDescriptor& socket, std::span<const std::byte> message, const FileDescriptor& file) {
    Envelope envelope(const_cast<std::byte*>(message.data()), message.size());
    cmsghdr* const control = CMSG_FIRSTHDR(&envelope.header);
    *control = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    const int number = file.get();
    std::memcpy(CMSG_DATA(control), &number, sizeof number);
    if (!file) envelope.header.msg_controllen = 0;
    return sendmsg(socket.get(), &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT) == std::ssize(message);
}

bool receiveWithFile(const FileDescriptor& socket, std::span<std::byte> message, FileDescriptor& file) {
    Envelope envelope(message.data(), message.size());
    const ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket.get(), &envelope.header, MSG_CMSG_CLOEXEC));
    if (const cmsghdr* control = received > 0 ? CMSG_FIRSTHDR(&envelope.header) : nullptr) {
        int number = -1;
        if (control->cmsg_type == SCM_RIGHTS) std::memcpy(&number, CMSG_DATA(control), sizeof number);
        file = FileDescriptor(number);
    }
    return received == std::ssize(message);
}

}  // namespace tessera::cuda::protocol
