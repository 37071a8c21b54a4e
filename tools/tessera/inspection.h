// --check, --pixel and --report, which `run` and `render` share. The driver does the work.
#pragma once

#include <string>
#include <vector>

namespace tessera::tool {

struct Inspection {
    std::string check;  // empty, "warn" or "fail"
    std::string pixel, report;
    unsigned frame = 0;

    bool isWanted() const { return !check.empty() || !pixel.empty() || !report.empty(); }
};

// A template, so that only the files with a command line include CLI11.
template <class Command>
void addInspectionOptions(Command& command, Inspection& inspection) {
    command.add_flag("--check{warn}", inspection.check,
                     "Report NaNs, GL errors, unset uniforms, draws that write nothing and more; "
                     "with --check=fail, a finding makes the exit status 1");
    command
        .add_option("--pixel", inspection.pixel, "Tell all that happens to this pixel, counted from the bottom left")
        ->type_name("X,Y");
    command.add_option("--report", inspection.report, "Write a page that shows a frame going through the pipeline")
        ->type_name("FILE.html");
    command.add_option("--frame", inspection.frame, "The frame for --pixel and --report; 0, the first, by default")
        ->type_name("N");
}

// Passes the options to the driver of this process and of its children. With --check=fail or --report it returns
// in a child process, and the caller's own only waits for that one. The report may replace none of the `inputs`.
void beginInspection(const Inspection& inspection, const std::vector<std::string>& inputs);

}  // namespace tessera::tool
