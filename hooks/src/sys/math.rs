//! The two functions of the C math library that SQLite and the progress bar use.
//!
//! With them here, no hook has to load that library, which takes as long as judging a command.

#![expect(unsafe_code, reason = "they stand in for C functions of the same name and type")]

#[unsafe(no_mangle)]
extern "C" fn log(value: f64) -> f64 {
    libm::log(value)
}

#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
