#include "winsys/error.h"

#include <stdexcept>

#include "support/float_mode.h"
#include "support/settings.h"
#include "support/tasks/fork.h"

namespace tessera::winsys {

void runCommand(std::string_view command, int outOfMemoryCode, FunctionRef<void()> body,
                FunctionRef<void(const Error&)> report) noexcept {
    Error error;
    try {
        const ForkGuard noFork;
        const FloatModeScope floatMode;
        body();
        return;
    } catch (Error& thrown) {
        error = std::move(thrown);
    } catch (const std::runtime_error& thrown) {
        error = {outOfMemoryCode, thrown.what()};  // of a device that does not start or has failed
    } catch (const std::exception&) {
        error = {outOfMemoryCode, "out of memory"};
    }
    if (debugging(DebugFlag::Errors)) logLine(text("{}: {}", command, error.reason));
    report(error);
}

}  // namespace tessera::winsys
