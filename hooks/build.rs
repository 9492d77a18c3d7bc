//! Link options that shorten start-up, which is most of the hook's time. `docs/performance.md` has the figures.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The shared libraries that Rust's standard library asks for.
const SHARED: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
/// The archives that hold the same code.
const ARCHIVES: [&str; 8] = ["gcc_eh", "gcc", "util", "rt", "pthread", "m", "dl", "c"];

fn main() {
    println!("cargo::rerun-if-env-changed=CHECKREIN_DEFAULT_LINKING");
    println!("cargo::rustc-check-cfg=cfg(static_glibc)");
    let is = |name: &str, wanted: &str| env::var(name).is_ok_and(|value| value == wanted);
    // Whoever chooses a linker or a target knows best, and gold and mold cannot read the script.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_chosen = env::var_os("RUSTC_LINKER").is_some() || flags.contains("link") || flags.contains("crt-static");
    if !is("CARGO_CFG_TARGET_OS", "linux") || is_chosen || env::var_os("CHECKREIN_DEFAULT_LINKING").is_some() {
        return;
    }
    if is("PROFILE", "release") {
        // Side by side, the functions of a usual call take fewer page faults.
        println!("cargo::rerun-if-changed=hook_first.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/hook_first.ld", env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
    }
    // In every profile, so that the tests run what users do.
    if is("CARGO_CFG_TARGET_ENV", "gnu")
        && let Some(archives) = ARCHIVES.map(archive).into_iter().collect::<Option<Vec<_>>>()
    {
        link_statically(&archives.join(" "));
    }
}

/// `-C target-feature=+crt-static` does the same, but a package cannot ask for it.
fn link_statically(archives: &str) {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // The linker must see no shared library at all, or it makes a binary that cannot start.
    for name in SHARED {
        fs::write(folder.join(format!("lib{name}.a")), format!("GROUP({archives})")).expect("OUT_DIR is writable");
    }
    // Cargo would hand a `rustc-link-search` to the other crate's doctests too.
    println!("cargo::rustc-link-arg=-L{}", folder.display());
    println!("cargo::rustc-cfg=static_glibc");
    println!("cargo::rustc-link-arg=-static");
    println!("cargo::rustc-link-arg=-no-pie");
}

/// Its path in quotes. Some distributions keep the static C library in a package of its own.
fn archive(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_absolute().then(|| format!("\"{}\"", path.trim()))
}
