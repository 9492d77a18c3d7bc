//! Link options that shorten start-up, which is most of the hook's time. `docs/performance.md` has the figures.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=CHECKREIN_DEFAULT_LINKING");
    println!("cargo::rustc-check-cfg=cfg(tuned_linking)");
    let is = |name: &str, wanted: &str| env::var(name).is_ok_and(|value| value == wanted);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is("CARGO_CFG_TARGET_OS", "linux")
        || !is("CARGO_CFG_TARGET_ENV", "gnu")
        || is_static
        || env::var_os("CHECKREIN_DEFAULT_LINKING").is_some()
    {
        return;
    }
    println!("cargo::rustc-cfg=tuned_linking");
    // At a fixed address, the loader has no tables of pointers to copy and patch: 40 page faults fewer.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder linked in, libgcc_s need not be found and mapped.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
}
