// Rules for what the commands write: no output replaces a shader or an input, and no failed write passes in silence.
// Failures throw std::runtime_error with the file's name.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tessera::tool {

// `option` is the one that names the output.
void requireReplaceable(const std::string& option, const std::string& output, const std::vector<std::string>& inputs);

// An older file is replaced only by a whole one, so that a full disk loses nothing.
void replaceFile(const std::string& path, std::string_view bytes);

// The body of main(): turns an exception, or a failure to write standard output, into a message and an exit status.
int runCommandLine(const std::function<int()>& command);

// A closed pipe or a limit on the size of files then makes the write fail, and does not end the process unexplained.
// Programs that this one starts would inherit it.
void reportFailedWrites();

}  // namespace tessera::tool
