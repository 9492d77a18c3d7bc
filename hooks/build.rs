//! Link options that shorten start-up, which is most of the hook's time. `docs/performance.md` has the figures.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// All that Rust's standard library and SQLite take from the C toolchain.
const C_LIBRARIES: [&str; 4] = ["m", "c", "gcc_eh", "gcc"];

fn main() {
    println!("cargo::rerun-if-env-changed=CHECKREIN_DEFAULT_LINKING");
    let is = |name: &str, wanted: &str| env::var(name).is_ok_and(|value| value == wanted);
    // Whoever chooses a linker or a target knows best, and gold and mold cannot read the script.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_chosen = env::var_os("RUSTC_LINKER").is_some() || flags.contains("link") || flags.contains("crt-static");
    if !is("CARGO_CFG_TARGET_OS", "linux")
        || !is("PROFILE", "release")
        || is_chosen
        || env::var_os("CHECKREIN_DEFAULT_LINKING").is_some()
    {
        return;
    }
    // Side by side, the functions of a usual call take fewer page faults.
    println!("cargo::rerun-if-changed=hook_first.ld");
    println!("cargo::rustc-link-arg-bins=-T{}/hook_first.ld", env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
    if is("CARGO_CFG_TARGET_ENV", "gnu") && C_LIBRARIES.iter().all(|name| has_archive(name)) {
        link_statically();
    }
}

/// `-C target-feature=+crt-static` does the same, but a package cannot ask for it.
fn link_statically() {
    for name in C_LIBRARIES {
        println!("cargo::rustc-link-lib=static:-bundle={name}");
    }
    println!("cargo::rustc-link-arg=-static");
    println!("cargo::rustc-link-arg=-no-pie");
}

/// Some distributions keep the static C library in a package of its own.
fn has_archive(name: &str) -> bool {
    let output = Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output();
    output.is_ok_and(|output| PathBuf::from(String::from_utf8_lossy(&output.stdout).trim()).is_absolute())
}
