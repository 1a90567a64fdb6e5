// Runs a testbench that Verilator has built with coverage. Not every version's own main() saves it.

#include "Vbench.h"
#include "verilated.h"
#include "verilated_cov.h"

int main(int count, char** arguments) {
    VerilatedContext context;
    context.threads(1);
    context.commandArgs(count, arguments);
    Vbench bench{&context};
    for (bench.eval(); !context.gotFinish() && bench.eventsPending(); bench.eval()) context.time(bench.nextTimeSlot());
    bench.final();
    context.coveragep()->write("coverage.dat");
}
