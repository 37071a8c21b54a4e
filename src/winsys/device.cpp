#include "winsys/device.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "devices/cpu/device.h"
#include "devices/cuda/device.h"
#include "support/text.h"

namespace tessera::winsys {
namespace {

constexpr unsigned kMostGpus = 64;

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::string_view wanted() {
    static const std::string& name = *new std::string(variable("TESSERA_DEVICE"));
    return name;
}

std::optional<unsigned> wholeNumber(std::string_view digits) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

// The machine's numbers for CUDA's GPUs 0, 1 and so on, as far as CUDA_VISIBLE_DEVICES gives them.
std::vector<unsigned> visibleNumbers() {
    std::vector<unsigned> numbers;
    for (std::string_view rest = variable("CUDA_VISIBLE_DEVICES"); !rest.empty();) {
        const std::string_view item = rest.substr(0, rest.find(','));
        const std::optional<unsigned> number = wholeNumber(item);
        if (!number || *number >= kMostGpus) break;
        numbers.push_back(*number);
        rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    }
    return numbers;
}

[[noreturn]] void refuse(const std::string& reason) {
    static std::once_flag logged;
    std::call_once(logged, [&] { logLine(reason); });
    throw std::runtime_error(reason);
}

}  // namespace

DeviceChoice defaultChoice() {
    if (wanted() == "cuda") return {0};
    return {wanted().starts_with("cuda:") ? wholeNumber(wanted().substr(5)) : std::nullopt};
}

// robosuite takes a number from CUDA_VISIBLE_DEVICES as an index into this list, so the list is at least that long.
std::vector<DeviceChoice> offeredChoices() {
    const std::vector<unsigned> visible = visibleNumbers();
    std::vector<DeviceChoice> choices(visible.empty() ? 1 : std::ranges::max(visible) + 1, defaultChoice());
    if (!wanted().empty() && wanted() != "cuda") return choices;
    for (unsigned gpu = 0; gpu < cuda::listGpus().size(); ++gpu) {
        if (wanted() == "cuda" && gpu < visible.size()) {
            choices[visible[gpu]] = {gpu};
        } else if (choices[0].gpu != gpu) {
            choices.push_back({gpu});
        }
    }
    return choices;
}

const char* nameOf(DeviceChoice choice) {
    if (!choice.gpu) return "cpu";
    if (*choice.gpu >= cuda::listGpus().size()) return "cuda (missing)";
    static const auto& kNames = *new auto([] {
        std::vector<std::string> names = cuda::listGpus();
        for (unsigned gpu = 0; gpu < names.size(); ++gpu) names[gpu] = text("cuda:{} ({})", gpu, names[gpu]);
        return names;
    }());
    return kNames[*choice.gpu].c_str();
}

std::string describeServers() {
    std::string lines;
    for (unsigned gpu = 0; gpu < cuda::listGpus().size(); ++gpu) {
        try {
            if (const std::string each = cuda::describeServer(gpu); !each.empty())
                lines += text("cuda:{}: {}", gpu, each);
        } catch (const pipeline::DeviceError& error) {
            lines += text("cuda:{}: {}\n", gpu, error.what());
        }
    }
    return lines;
}

pipeline::Device& openDevice(DeviceChoice choice) {
    if (!choice.gpu && !wanted().empty() && wanted() != "cpu")
        refuse(text("TESSERA_DEVICE={} names no device: use cpu, cuda or cuda:N", wanted()));
    try {
        return choice.gpu ? cuda::device(*choice.gpu) : cpu::device();
    } catch (const pipeline::DeviceError& error) {
        refuse(text("cannot render on cuda:{}: {}", choice.gpu.value_or(0), error.what()));
    }
}

}  // namespace tessera::winsys
