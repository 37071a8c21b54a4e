#include "winsys/handles.h"

namespace tessera::winsys {

std::mutex& globalMutex() {
    static constinit std::mutex mutex;
    return mutex;
}

}  // namespace tessera::winsys
