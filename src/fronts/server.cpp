// tessera-server, which the driver starts for each GPU that it uses. All of it is in the core library.
#include "winsys/exports.h"

int main(int argc, char** argv) { return tesseraServerMain(argc, argv); }
