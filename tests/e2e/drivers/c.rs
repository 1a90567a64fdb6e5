//! The C driver in compilers, and against a core that is a few words of memory.

use super::{VARIETY, WARNINGS, generated};

/// Builds the driver, and links it with nothing but the compiler's own helpers.
fn builds_alone(designs: &[&str], compilers: &[&str]) {
    for flags in designs {
        let sandbox = generated(flags);
        for compiler in compilers {
            for level in ["-O0", "-O2", "-Os"] {
                let build = format!(
                    "{compiler} {level} {WARNINGS} -r -nostdlib firmware/*.c -lgcc -o all.o && nm --undefined-only all.o"
                );
                let needs = sandbox.shell(&build).ok().stdout;
                // A bare Arm program's linker script gives these to the helpers' unwinder.
                let needs: Vec<_> = needs.lines().filter(|line| !line.contains("__exidx")).collect();
                assert_eq!(needs, [""; 0], "{flags}: {build}");
            }
        }
    }
}

#[test]
fn it_needs_no_library_and_has_no_warnings_on_arm_and_risc_v() {
    let compilers = [
        "arm-none-eabi-gcc -std=c99 -ffreestanding -mcpu=cortex-m0",
        "riscv64-unknown-elf-gcc -std=c99 -ffreestanding -march=rv32i -mabi=ilp32",
    ];
    builds_alone(&VARIETY, &compilers);
}

#[test]
#[ignore = "slow: compiles it 90 times"]
fn nor_on_other_processors_or_as_cpp() {
    let compilers = [
        "arm-none-eabi-gcc -std=c11 -ffreestanding -mcpu=cortex-a9 -mfloat-abi=hard",
        "arm-none-eabi-g++ -std=c++11 -ffreestanding -fno-exceptions -mcpu=cortex-r5",
        "riscv64-unknown-elf-gcc -std=c99 -ffreestanding -march=rv64imafdc -mabi=lp64d",
        "riscv64-unknown-elf-g++ -std=c++20 -ffreestanding -fno-exceptions -march=rv32imac -mabi=ilp32",
        "cc -std=c99 -fno-stack-protector -fno-pie",
        "c++ -std=c++17 -fno-stack-protector -fno-pie",
    ];
    builds_alone(&VARIETY, &compilers);
}

#[test]
fn a_compiler_that_would_round_otherwise_is_refused() {
    let sandbox = generated("");
    let compile =
        |flags: &str| sandbox.shell(&format!("cc -fsyntax-only {flags} firmware/mandelpipe_view.c"));
    compile("-U__DBL_MANT_DIG__ -D__DBL_MANT_DIG__=24").exits(1).says("64-bit double");
    let x87 = if cfg!(target_arch = "x86_64") { "-mfpmath=387" } else { "-D__FLT_EVAL_METHOD__=2" };
    for language in ["-std=c99", "-x c++ -std=c++98"] {
        compile(&format!("{language} {x87}")).exits(1).says("excess precision");
    }
}

#[test]
fn its_hooks_its_time_limits_and_a_missing_or_wrong_core() {
    let sandbox = generated("--addr-bits 40");
    let run =
        sandbox.shell("cc -O2 -Ifirmware firmware/*.c $tests/firmware/hooks.c && timeout 60 ./a.out").ok();
    let (nothing, late) = (
        "no core answers; check its address, clock and reset",
        "the core did not finish within the time limit",
    );
    let other = "a bit off: the core is another design than this driver was generated for";
    let expected = [
        &format!("zeros: {nothing}"),
        "begin: the core is not idle",
        &format!("finish: {late}"),
        &format!("abort: {late}"),
        &format!("ones: {nothing}"),
        &format!("finish: {nothing}"),
        &format!("abort: {nothing}"),
        "this design: no error",
        other,
        other,
        other,
        // Two rows of 64 bytes, and five dwells.
        "clean 500000040+138, start, begin: no error",
        "the next view: no error",
        &format!("a look: {late}"),
        &format!("sleep 100, sleep 60, sleep 20, as the clock wraps: {late}"),
        "sleep 1, invalidate 500000040+138, just in time: no error",
        "again: no error",
        "clean 80+10, start, sleep 4294967295, sleep 4294967295, invalidate 80+10, forever: no error",
    ];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn two_cores_drivers_link_into_one_cpp_program() {
    let sandbox = generated("--name left --format q4.8");
    sandbox.run("generate --out other --name On --port stream").ok();
    let main = r#"
        #include "firmware/left_driver.h"
        #include "other/firmware/On_driver.h"
        int main() {
            static uint32_t words[1024];
            words[ON_MAGIC / 4] = ON_MAGIC_VALUE, words[ON_SHAPE / 4] = ON_SHAPE_VALUE;
            words[ON_NUMBERS / 4] = ON_NUMBERS_VALUE, words[ON_BUS / 4] = ON_BUS_VALUE;
            left_device_t one = {};
            On_device_t other = {};
            one.registers = other.registers = words;
            return left_probe(&one) != LEFT_ERROR_OTHER_DESIGN || On_probe(&other) != ON_OK;
        }"#;
    sandbox.write("main.cpp", main);
    sandbox
        .shell(&format!("cc -c firmware/*.c other/firmware/*.c && c++ {WARNINGS} main.cpp *.o && ./a.out"))
        .ok();
    sandbox.shell(r"grep -rP '[^\x00-\x7F]' firmware linux").exits(1);
}
