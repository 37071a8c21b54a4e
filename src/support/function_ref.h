#pragma once

#include <type_traits>
#include <utility>

namespace tessera {

template <class Signature>
class FunctionRef;

// A callback that is only used during the call that receives it: no allocation and no ownership.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable>
    requires std::is_invocable_r_v<Result, const Callable&, Arguments...> FunctionRef(const Callable& callable)
        : callable_(&callable), invoke_([](const void* target, Arguments... arguments) -> Result {
              return static_cast<Result>(
                  (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...));
          }) {}

    Result operator()(Arguments... arguments) const {
        return invoke_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    Result (*invoke_)(const void*, Arguments...);
};

}  // namespace tessera
