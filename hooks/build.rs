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
    // Side by side, the functions of a usual call take fewer page faults. Gold and mold cannot read such a script.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some() || flags.contains("link");
    if is("PROFILE", "release") && !has_own_linker {
        println!("cargo::rerun-if-changed=hook_first.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/hook_first.ld", env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
    }
    // With the unwinder linked in, libgcc_s need not be found and mapped.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
}
