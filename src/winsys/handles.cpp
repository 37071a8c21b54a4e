#include "winsys/handles.h"

#include <pthread.h>

namespace tessera::winsys {

std::mutex& globalMutex() {
    static constinit std::mutex mutex;
    [[maybe_unused]] static const int registered =
        pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
    return mutex;
}

}  // namespace tessera::winsys
