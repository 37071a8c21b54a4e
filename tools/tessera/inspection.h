// --check, --pixel and --report, which `run` and `render` share. The driver does the work.
#pragma once

#include <string>
#include <vector>

namespace tessera::tool {

struct Inspection {
    std::string check;  // empty, "warn", "fail" or "strict"
    std::vector<std::string> ignored;
    std::string findings, pixel, report;
    unsigned frame = 0;

    bool isWanted() const { return !check.empty() || !findings.empty() || !pixel.empty() || !report.empty(); }
};

// A template, so that only the files with a command line include CLI11.
template <class Command>
void addInspectionOptions(Command& command, Inspection& inspection) {
    command.add_flag("--check{warn}", inspection.check,
                     "Report faults, such as GL errors and visible NaNs, and hints. With --check=fail a fault makes "
                     "the exit status 1, and with --check=strict a hint does too");
    command
        .add_option("--ignore", inspection.ignored, "Leave out findings of this name, or only those that contain TEXT")
        ->type_name("NAME[:TEXT]")
        ->allow_extra_args(false);
    command.add_option("--findings", inspection.findings, "Check, and write the findings to a .json or .sarif file")
        ->type_name("FILE");
    command
        .add_option("--pixel", inspection.pixel, "Tell all that happens to this pixel, counted from the bottom left")
        ->type_name("X,Y");
    command.add_option("--report", inspection.report, "Write a page that shows a frame going through the pipeline")
        ->type_name("FILE.html");
    command.add_option("--frame", inspection.frame, "The frame for --pixel and --report; 0, the first, by default")
        ->type_name("N");
}

// Passes the options to the driver of this process and of its children. If they decide the exit status or name
// a file, it returns in a child process, and the caller's own only waits for that one. That file may replace none of
// the `inputs`.
void beginInspection(const Inspection& inspection, const std::vector<std::string>& inputs);

}  // namespace tessera::tool
