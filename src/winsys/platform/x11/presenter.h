#pragma once

#include <memory>

#include "winsys/platform/x11/connection.h"
#include "winsys/surface.h"

namespace tessera::x11 {

// Shows pictures in a window or pixmap that has a visual: through shared memory where the server takes it, and
// otherwise through the socket.
std::unique_ptr<winsys::Target> createPresenter(std::shared_ptr<Connection> connection, const NativeDrawable& drawable);

}  // namespace tessera::x11
