#include "support/tasks/thread.h"

#include <cxxabi.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

#include <csignal>
#include <new>

namespace tessera {
namespace {

constexpr size_t kStackBytes = 1 << 20;

// glibc allocates a loaded library's thread-local storage when a thread first uses it, and ends the process if that
// fails. So each thread gets memory that is set aside for the purpose, which begins with this.
struct Reserve {
    static constexpr size_t kBytes = 256 << 10;

    void (*entry)(void*);
    void* argument;
};

void* begin(void* memory) {
    const Reserve reserve = *static_cast<const Reserve*>(memory);
    munmap(memory, Reserve::kBytes);
    asm volatile("" : : "r"(abi::__cxa_get_globals()));
    reserve.entry(reserve.argument);
    return nullptr;
}

// glibc takes the static thread-local storage of the program and its libraries out of every thread's stack.
size_t threadLocalBytes() {
    size_t total = 0;
    const auto add = [](dl_phdr_info* module, size_t, void* sum) {
        for (const auto* segment = module->dlpi_phdr; segment != module->dlpi_phdr + module->dlpi_phnum; ++segment)
            if (segment->p_type == PT_TLS) *static_cast<size_t*>(sum) += segment->p_memsz + segment->p_align;
        return 0;
    };
    dl_iterate_phdr(add, &total);
    return total;
}

// The kernel ends the process if a thread raises one of the others while it is blocked.
sigset_t asynchronousSignals() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int raisedByThread : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
        sigdelset(&signals, raisedByThread);
    return signals;
}

}  // namespace

bool startThread(void (*entry)(void*), void* argument) {
    // Once, since a forked child may find the loader's list locked.
    static const size_t kTotalStackBytes = kStackBytes + threadLocalBytes();
    void* memory = mmap(nullptr, Reserve::kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kTotalStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const sigset_t blocked = asynchronousSignals();
    sigset_t previous;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, begin, new (memory) Reserve{entry, argument}) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    pthread_attr_destroy(&attributes);
    if (!started) munmap(memory, Reserve::kBytes);
    return started;
}

}  // namespace tessera
